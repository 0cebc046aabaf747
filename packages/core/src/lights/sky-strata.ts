/**
 * A tabulated inverse CDF over the leaves of a quadtree, which draws from a sky map with one load. Unlike an alias table
 * it keeps samples stratified, since the leaves lie along a Hilbert curve.
 */
import { struct, WORD } from "@rayfarm/jit";
import type { Arena } from "../runtime/heap.js";

/** A square within the unit square, and the density of the samples there. A likely one is in the table several times. */
export const Stratum = struct({ left: "float", top: "float", size: "float", density: "float" });

/** The table has about so many entries. More give cleaner samples, but miss the cache. */
const ENTRIES = 1 << 16;

/** A square is split while it would get more entries than this. */
const MOST_COPIES = 4;

/** In cells. */
interface Leaf {
  x: number;
  y: number;
  size: number;
  copies: number;
}

/** Each level has the mean squares of the one before, over squares twice as wide. */
function meanSquares(cells: Float32Array, side: number): Float32Array[] {
  const levels = [new Float32Array(cells.length)];
  for (let cell = 0; cell < cells.length; cell++) levels[0][cell] = cells[cell] * cells[cell];
  for (let width = side >> 1; width > 0; width >>= 1) {
    const [finer, level] = [levels[levels.length - 1], new Float32Array(width * width)];
    for (let y = 0; y < width; y++) {
      for (let x = 0, at = 4 * y * width; x < width; x++, at += 2)
        level[y * width + x] = (finer[at] + finer[at + 1] + finer[at + 2 * width] + finer[at + 2 * width + 1]) / 4;
    }
    levels.push(level);
  }
  return levels;
}

/** A square's chance goes by its root mean square, which gives the least variance, and which splits a dim square with a lamp in it. */
function leavesOf(cells: Float32Array, side: number): Leaf[] {
  const levels = meanSquares(cells, side);
  const leaves: Leaf[] = [];
  // The curve enters at the quarter `from` and leaves at `to`, a neighbour. A quarter's bit 0 is right, and bit 1 is down.
  const visit = (level: number, column: number, row: number, from: number, to: number): void => {
    const [size, across] = [1 << level, side >> level];
    const copies = (ENTRIES * Math.sqrt(levels[level][row * across + column])) / (across * across);
    if (level === 0 || copies <= MOST_COPIES) {
      leaves.push({ x: column * size, y: row * size, size, copies: Math.max(1, Math.round(copies)) });
      return;
    }
    const child = (quarter: number, entry: number, exit: number): void =>
      visit(level - 1, 2 * column + (quarter & 1), 2 * row + (quarter >> 1), entry, exit);
    child(from, from, to ^ 3);
    child(to ^ 3, from, to);
    child(from ^ 3, from, to);
    child(to, from ^ 3, to);
  };
  visit(levels.length - 1, 0, 0, 0, 1);
  return leaves;
}

/** Takes densities over the unit square, and replaces them by those that the table has, which are nowhere 0. */
export function storeStrata(arena: Arena, cells: Float32Array, side: number): { strata: number; strataCount: number } {
  const leaves = leavesOf(cells, side);
  const strataCount = leaves.reduce((sum, { copies }) => sum + copies, 0);
  const strata = arena.allocate(strataCount * Stratum.size);
  const { floats } = arena.heap;
  let next = strata;
  for (const { x, y, size, copies } of leaves) {
    const density = (copies * side * side) / (strataCount * size * size);
    Stratum.write(arena.heap, next, { left: x / side, top: y / side, size: size / side, density });
    const end = next + copies * Stratum.size;
    for (let at = next + Stratum.size; at < end; at += WORD) floats[at / WORD] = floats[(at - Stratum.size) / WORD];
    next = end;
    for (let row = y; row < y + size; row++)
      for (let column = x; column < x + size; column++) cells[row * side + column] = density;
  }
  return { strata, strataCount };
}
