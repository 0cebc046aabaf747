import { fitted } from "./print.js";

const ENTER = "\x1b[?1049h\x1b[?25l";
const LEAVE = "\x1b[?25h\x1b[?1049l";
const TO_TOP = "\x1b[H";
const CLEAR_LINE = "\x1b[2K";
const CLEAR_BELOW = "\x1b[J";

/** Q, Escape, Ctrl-C and Ctrl-D. */
const QUIT_KEYS = ["q", "Q", "\x1b", "\x03", "\x04"];

/** The whole terminal, borrowed until `close`. */
export class Screen {
  constructor({ onQuit }: { onQuit: () => void }) {
    process.stdout.write(ENTER);
    if (!process.stdin.isTTY) return;
    process.stdin.setRawMode(true).on("data", (key) => {
      if (QUIT_KEYS.includes(key.toString())) onQuit();
    });
  }

  draw(lines: string[]): void {
    const shown = lines
      .slice(0, process.stdout.rows || undefined)
      .map((line) => CLEAR_LINE + fitted(line, process.stdout));
    process.stdout.write(
      TO_TOP + shown.join("\r\n") + (shown.length < process.stdout.rows ? `\r\n${CLEAR_BELOW}` : ""),
    );
  }

  close(): void {
    if (process.stdin.isTTY) process.stdin.setRawMode(false).pause();
    process.stdout.write(LEAVE);
  }
}
