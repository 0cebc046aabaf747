/** Reads .cube files: Adobe's Cube LUT 1.0, and DaVinci Resolve's, which may put a 1D table before the 3D one. */
import { SceneError } from "./error.js";
import type { Color, Pair } from "./frame.js";
import { checkLimit, LIMITS } from "./limits.js";
import { decodeText, placeAt, quote } from "./text/text.js";

export interface LutTable {
  /** Entries along each axis. */
  size: number;
  /** The inputs at the first entry and at the last. */
  low: Color;
  high: Color;
  /** RGB for each entry. In a 3D table, red changes fastest. */
  values: Float32Array;
}

/** The `curves` apply first. */
export interface Lut {
  curves?: LutTable;
  cube?: LutTable;
  /** With it, the tables take scene light, on a scale of stops from the first number to the second. */
  log2?: Pair;
}

/** How many numbers follow each. */
const KEYWORDS = new Map([
  ["LUT_1D_SIZE", 1],
  ["LUT_3D_SIZE", 1],
  ["LUT_1D_INPUT_RANGE", 2],
  ["LUT_3D_INPUT_RANGE", 2],
  ["DOMAIN_MIN", 3],
  ["DOMAIN_MAX", 3],
]);

export function parseCube(bytes: Uint8Array, label: string): Lut {
  checkLimit(label, bytes.length, "bytes of LUT", LIMITS.lutBytes);
  const text = decodeText(bytes, label);
  const refuse = (offset: number, problem: string): never => {
    throw new SceneError(`${placeAt(label, text, offset)}: ${problem}`);
  };

  const header = new Map<string, number[]>();
  let start = text.length;
  for (const { 0: line, index } of text.matchAll(/[^\s][^\r\n]*/g)) {
    if (/^[-+.\d]/.test(line)) {
      start = index;
      break;
    }
    const [keyword, ...words] = line.replace(/#.*/, "").trim().split(/\s+/);
    if (keyword === "" || keyword === "TITLE") continue;
    const count = KEYWORDS.get(keyword);
    if (count === undefined) refuse(index, `${quote(keyword)} is not one of ${[...KEYWORDS.keys()].join(", ")}.`);
    const numbers = words.map(Number);
    if (numbers.length !== count || !numbers.every(Number.isFinite))
      refuse(index, `${keyword} takes ${count} numbers.`);
    header.set(keyword, numbers);
  }

  const shapeOf = (name: "1D" | "3D", most: number): Omit<LutTable, "values"> | undefined => {
    const [size] = header.get(`LUT_${name}_SIZE`) ?? [];
    if (size === undefined) return undefined;
    if (!Number.isInteger(size) || size < 2 || size > most) {
      throw new SceneError(`${label}: LUT_${name}_SIZE is ${size}. It should be a whole number from 2 to ${most}.`);
    }
    const [low, high] = ["DOMAIN_MIN", "DOMAIN_MAX"].map((keyword, end): Color => {
      const all = header.get(`LUT_${name}_INPUT_RANGE`)?.[end] ?? end;
      const [r, g, b] = header.get(keyword) ?? [all, all, all];
      return [r, g, b];
    });
    if (low.some((least, c) => least >= high[c])) throw new SceneError(`${label}: its input range is empty.`);
    return { size, low, high };
  };
  const [curves, cube] = [shapeOf("1D", 65_536), shapeOf("3D", LIMITS.lutSide)];
  if (!curves && !cube) throw new SceneError(`${label} is not a .cube file: it has no LUT_3D_SIZE or LUT_1D_SIZE.`);

  const split = 3 * (curves?.size ?? 0);
  const values = new Float32Array(split + (cube ? 3 * cube.size * cube.size * cube.size : 0));
  const found = readNumbers(text, start, values, refuse);
  if (found !== values.length) {
    const rows = Math.ceil(found / 3);
    throw new SceneError(`${label} has ${rows} rows of numbers, and its size needs ${values.length / 3} full ones.`);
  }
  return {
    curves: curves && { ...curves, values: values.subarray(0, split) },
    cube: cube && { ...cube, values: values.subarray(split) },
  };
}

const [SPACE, HASH, POINT, ZERO, RETURN, NEWLINE] = new TextEncoder().encode(" #.0\r\n");

/** Gives how many there were. A table has up to a million, so plain decimals are read without making strings. */
function readNumbers(
  text: string,
  start: number,
  values: Float32Array,
  refuse: (offset: number, problem: string) => never,
): number {
  let count = 0;
  for (let at = start; at < text.length; at++) {
    let code = text.charCodeAt(at);
    if (code === HASH) while (at < text.length && code !== NEWLINE && code !== RETURN) code = text.charCodeAt(++at);
    if (!(code > SPACE)) continue;
    const first = at;
    let digits = 0;
    let divisor = 0;
    for (; code > SPACE; code = text.charCodeAt(++at)) {
      if (code === POINT && divisor === 0) divisor = 1;
      else {
        digits = code >= ZERO && code <= ZERO + 9 ? 10 * digits + code - ZERO : NaN;
        divisor *= 10;
      }
    }
    const value = digits < 1e15 && divisor !== 1 ? digits / (divisor || 1) : Number(text.slice(first, at));
    if (!(Math.abs(value) <= LIMITS.magnitude)) refuse(first, `${quote(text.slice(first, at))} is not a number.`);
    values[count++] = value;
  }
  return count;
}
