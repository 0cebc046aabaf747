// All output passes through here, so that no name or message can send a terminal a command.
import { printable } from "@rayfarm/scene/error";
import { oneLine, shorten } from "./format.js";

const CLEAR_LINE = "\r\x1b[K";

let hasStatusLine = false;

export function isInteractive(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}

/** A command's result, on stdout. */
export function print(text: string): void {
  clearStatusLine();
  console.log("%s", printable(text));
}

export function printJson(value: unknown): void {
  const escape = (control: string): string => `\\u00${control.charCodeAt(0).toString(16)}`;
  print(JSON.stringify(withWarnings(value), undefined, 2).replace(/[\x7f-\x9f]/g, escape));
}

/** Every result has `warnings`, so that scripts need not ask which do. */
function withWarnings(result: unknown): unknown {
  if (Array.isArray(result)) return result.map(withWarnings);
  return { ...(result as object), warnings: (result as { warnings?: string[] }).warnings ?? [] };
}

/** Prints `value` as JSON if that was asked for, and otherwise as `describe` puts it. */
export function printResult<T>({ json }: { json?: boolean }, value: T, describe: (value: T) => string): void {
  if (json) printJson(value);
  else print(describe(value));
}

/** News, warnings and errors, on stderr. */
export function say(text: string): void {
  clearStatusLine();
  console.error("%s", printable(text));
}

/** Replaces the terminal's last line. */
export function showStatusLine(text: string): void {
  process.stderr.write(CLEAR_LINE + fitted(text, process.stderr));
  hasStatusLine = true;
}

export function clearStatusLine(): void {
  if (hasStatusLine) process.stderr.write(CLEAR_LINE);
  hasStatusLine = false;
}

/** One row of the terminal. Wrapping is turned off too, since some characters are wider than one column. */
export function fitted(text: string, { columns }: NodeJS.WriteStream): string {
  return `\x1b[?7l${shorten(oneLine(text), columns || 80)}\x1b[?7h`;
}
