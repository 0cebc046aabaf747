import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;
/** So many values are written in about a millisecond. */
const VALUES_AT_ONCE = 2000;
/** Deeper than any scene. `JSON.stringify` takes over there, and reports a cycle. */
const DEEPEST = 32;

/** A description as JSON. One that takes more than 10 ms to write lets the event loop turn meanwhile. */
export async function jsonChunks(description: object): Promise<Uint8Array[]> {
  const chunks = [];
  let text = "";
  let pause = performance.now() + SLICE_MS;
  for (const piece of piecesOf(description, 0)) {
    text += piece;
    if (performance.now() < pause) continue;
    chunks.push(Buffer.from(text));
    text = "";
    await setImmediate();
    pause = performance.now() + SLICE_MS;
  }
  return [...chunks, Buffer.from(text)];
}

function* piecesOf(value: unknown, depth: number): Generator<string> {
  if (depth > DEEPEST || budgetAfter(value, VALUES_AT_ONCE) > 0) {
    yield JSON.stringify(value, spellOutNonFinite) ?? "null";
  } else if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      yield index === 0 ? "[" : ",";
      yield* piecesOf(value[index], depth + 1);
    }
    yield "]";
  } else {
    let separator = "";
    yield "{";
    for (const [key, member] of Object.entries(value as object)) {
      if (member === undefined || typeof member === "function") continue;
      yield `${separator}${JSON.stringify(key)}:`;
      yield* piecesOf(member, depth + 1);
      separator = ",";
    }
    yield "}";
  }
}

/** Counts values down from `budget`, and stops at zero. */
function budgetAfter(value: unknown, budget: number): number {
  if (typeof value !== "object" || value === null || "toJSON" in value) return budget - 1;
  budget--;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    if (budget <= 0) break;
    budget = budgetAfter(member, budget);
  }
  return budget;
}

/** JSON would turn NaN into null, and the message about it would mislead. */
function spellOutNonFinite(_key: string, value: unknown): unknown {
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}
