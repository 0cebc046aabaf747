import { closest, distance } from "fastest-levenshtein";
import { EXPORT_AGAIN, SceneError } from "../error.js";

/** UTF-16 and binary files would otherwise fail with a baffling message, or read as empty. */
export function refuseBinary(bytes: Uint8Array, label: string): void {
  const start = bytes.subarray(0, 256);
  if (!start.includes(0)) return;
  const isWideText = ["utf-16le", "utf-16be"].some((encoding) =>
    /^[\t\n\r -~][\t\n\r\P{Cc}]*$/u.test(new TextDecoder(encoding).decode(start)),
  );
  if (isWideText) throw new SceneError(`${label} is not UTF-8 text. Save it as UTF-8.`);
  throw new SceneError(`${label} holds bytes that are not text. ${EXPORT_AGAIN}`);
}

export function refuseLfsPointer(bytes: Buffer, label: string): void {
  if (bytes.toString("latin1", 0, 23) === "version https://git-lfs") {
    throw new SceneError(`${label} is a Git LFS pointer, not the file itself. Run git lfs pull.`);
  }
}

export function decodeText(bytes: Uint8Array, label: string): string {
  refuseBinary(bytes, label);
  return new TextDecoder().decode(bytes);
}

/** `file:line`, or only the file if it is all one line. */
export function placeAt(label: string, text: string, offset: number): string {
  return /[\r\n]/.test(text) ? `${label}:${text.slice(0, offset).split(/\r\n?|\n/).length}` : label;
}

/** Shows a value from a file in a message. */
export function quote(value: unknown): string {
  if (Array.isArray(value) && value.some((item) => typeof item === "object" && item !== null)) return "a nested list";
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return "a set of keys";
  const text = typeof value === "number" ? String(value) : (JSON.stringify(value) ?? "missing");
  return text.length > 60 ? `${text.slice(0, 60)}...` : text;
}

/** Offers the choice that `word` is nearest to, or else lists the choices. */
export function suggest(word: string, choices: readonly string[]): string {
  if (choices.length === 0) return "There are none.";
  const lowered = choices.map((choice) => choice.toLowerCase());
  const typed = word.slice(0, 100).toLowerCase();
  const nearest = closest(typed, lowered);
  if (distance(typed, nearest) <= Math.min(Math.max(2, typed.length / 3), typed.length / 2)) {
    return `Did you mean "${choices[lowered.indexOf(nearest)]}"?`;
  }
  return `The choices are ${choices.slice(0, 30).join(", ")}${choices.length > 30 ? " and more" : ""}.`;
}
