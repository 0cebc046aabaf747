import { CommanderError } from "commander";
import { EXIT_STATUS, exitStatusOf, messageOf } from "./errors.js";
import { createProgram } from "./program/program.js";
import { printJson, say } from "./terminal/print.js";

const program = createProgram();
let wantsJson = false;
program.hook("preAction", (_, command) => {
  wantsJson = command.opts().json === true;
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    // Commander has already printed its help or its complaint.
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_STATUS.badInput;
  } else {
    say(`error: ${messageOf(error)}`);
    if (wantsJson) printJson({ error: messageOf(error) });
    process.exitCode = exitStatusOf(error);
  }
});
