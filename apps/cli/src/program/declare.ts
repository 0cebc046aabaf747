import type { Command } from "commander";

interface Declaration {
  /** The name and arguments, in Commander's notation. */
  usage: string;
  summary: string;
  /** Each is what follows `rayfarm `. */
  examples: string[];
  /** Imported only when the command runs, so that each starts without the others' libraries. */
  load: () => Promise<{ run: (...values: never[]) => Promise<void> }>;
}

/** Adds a command. Its `run` gets the arguments in order, then the options, then Commander's `Command`. */
export function declare(program: Command, { usage, summary, examples, load }: Declaration): Command {
  const lines = examples.map((example) => `  rayfarm ${example}`);
  return program
    .command(usage)
    .description(summary)
    .addHelpText("after", `\n${lines.length > 1 ? "Examples" : "Example"}:\n${lines.join("\n")}`)
    .action(async (...values: unknown[]) => (await load()).run(...(values as never[])));
}
