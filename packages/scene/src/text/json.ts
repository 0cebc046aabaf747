import { parse, printParseErrorCode, visit } from "jsonc-parser";
import { asSceneError, SceneError } from "../error.js";
import type { Document, Path } from "./document.js";
import { placeAt, quote } from "./text.js";

const OPTIONS = { allowTrailingComma: true };

/** Reads JSON that may have comments and trailing commas. */
export function parseJson(text: string, label: string): Document {
  try {
    return {
      value: parseStrictly(text) ?? parseLeniently(text, label),
      place: (path) => placeAt(label, text, offsetOf(text, path)),
    };
  } catch (error) {
    throw asSceneError(`${label} is nested too deeply`, error);
  }
}

/**
 * For the large files that programs write: 100,000 spheres take 0.12 s of CPU this way, and 0.47 s leniently.
 * It gives nothing unless the text is faultless JSON.
 */
function parseStrictly(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  // A key that is given twice loses a colon.
  return !/\\u003a/i.test(text) && colonsOf(value) === colonsOf(text) ? value : undefined;
}

/** How many colons it takes to write the value. */
function colonsOf(value: unknown): number {
  let count = 0;
  if (typeof value === "string") {
    for (let at = value.indexOf(":"); at >= 0; at = value.indexOf(":", at + 1)) count++;
  } else if (Array.isArray(value)) {
    for (const item of value) if (typeof item !== "number") count += colonsOf(item);
  } else if (typeof value === "object") {
    for (const key in value) count += 1 + colonsOf(key) + colonsOf((value as Record<string, unknown>)[key]);
  }
  return count;
}

function parseLeniently(text: string, label: string): unknown {
  const keysOfOpenObjects: Set<string>[] = [];
  visit(
    text,
    {
      onObjectBegin: () => void keysOfOpenObjects.push(new Set()),
      onObjectEnd: () => void keysOfOpenObjects.pop(),
      onObjectProperty(key, offset) {
        const keys = keysOfOpenObjects[keysOfOpenObjects.length - 1];
        if (keys.has(key)) throw new SceneError(`${placeAt(label, text, offset)}: ${quote(key)} is given twice.`);
        keys.add(key);
      },
      onError(code, offset, length) {
        const problem = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
        const found = length > 0 ? `at ${quote(text.slice(offset, offset + length))}` : "at the end. Is it cut short?";
        throw new SceneError(`${placeAt(label, text, offset)}: this is not JSON: ${problem.toLowerCase()} ${found}`);
      },
    },
    OPTIONS,
  );
  return parse(text, [], OPTIONS);
}

function offsetOf(text: string, path: Path): number {
  let found = 0;
  const note = (offset: number, _length: number, _line: number, _column: number, here: () => Path): void => {
    if (here().every((key, depth) => key === path[depth])) found = offset;
  };
  visit(text, { onObjectBegin: note, onArrayBegin: note, onLiteralValue: (_, ...place) => note(...place) }, OPTIONS);
  return found;
}
