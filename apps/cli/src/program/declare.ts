import type { Command } from "commander";
import { expandWildcards } from "../batch/wildcards.js";

interface Declaration {
  /** The name and arguments, in Commander's notation. */
  usage: string;
  summary: string;
  /** Each is what follows `rayfarm `. */
  examples: string[];
  /** Imported only when the command runs, so that each starts without the others' libraries. */
  load: () => Promise<{ run: (...values: never[]) => Promise<void> }>;
}

/**
 * Adds a command. Its `run` gets the arguments in order, then the options, then Commander's `Command`.
 * An argument that repeats is a list of files.
 */
export function declare(program: Command, { usage, summary, examples, load }: Declaration): Command {
  const lines = examples.map((example) => `  rayfarm ${example}`);
  return program
    .command(usage)
    .description(summary)
    .addHelpText("after", `\n${lines.length > 1 ? "Examples" : "Example"}:\n${lines.join("\n")}`)
    .action(async (first: unknown, ...rest: unknown[]) => {
      const inputs = Array.isArray(first) ? await expandWildcards(first as string[]) : first;
      await (await load()).run(...([inputs, ...rest] as never[]));
    });
}
