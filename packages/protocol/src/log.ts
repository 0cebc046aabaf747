import { printable } from "@rayfarm/scene/error";
import { destination, pino, type Logger } from "pino";

/** JSON lines on stderr, each with these fields and safe for a terminal. A log on a full disk loses lines, and stops nothing. */
export function createLog(fields: Record<string, string>, level = "info"): Logger {
  const sink = destination({ dest: 2, maxLength: 1 << 20 }).on("error", () => {});
  return pino({ level, hooks: { streamWrite: printable }, base: { pid: process.pid, ...fields } }, sink);
}
