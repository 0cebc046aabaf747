import { say } from "./print.js";

/** One input's warnings: each is shown once, as soon as it is known, and kept for `--json`. */
export class WarningLog {
  readonly lines = new Set<string>();

  add(warnings: Iterable<string>): void {
    for (const warning of warnings) {
      if (!this.lines.has(warning)) say(`warning: ${warning}`);
      this.lines.add(warning);
    }
  }
}
