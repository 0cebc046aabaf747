import { say } from "./print.js";

/** One input's warnings: each is shown once, as soon as it is known, and kept for `--json`. */
export class WarningLog {
  readonly lines = new Set<string>();
  readonly #shown: Set<string>;

  /** The logs of one input's views share `shown`. */
  constructor(shown = new Set<string>()) {
    this.#shown = shown;
  }

  add(warnings: Iterable<string>): void {
    for (const warning of warnings) {
      if (!this.#shown.has(warning)) say(`warning: ${warning}`);
      this.#shown.add(warning);
      this.lines.add(warning);
    }
  }
}
