import { removePartials } from "@rayfarm/api/outputs/atomic";
import { clearStatusLine, say } from "./print.js";

/** Makes Ctrl-C and its kin end the process at once, leaving no half-written file. */
export function exitCleanlyOnSignals(farewell: () => string | undefined = () => undefined): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(signal, () => {
      clearStatusLine();
      const words = farewell();
      if (words !== undefined) say(words);
      process.once("exit", () => {
        removePartials();
        // Only dying of the signal tells a shell's loop to stop too.
        process.kill(process.pid, signal);
      });
      process.exit(1);
    });
  }
}
