/**
 * Winograd's minimal filtering F(4 × 4, 3 × 3) at the points 0, ±1, ±2 and ∞ (Lavin and Gray 2016): a tile of results is
 * Aᵀ [(G g Gᵀ) ⊙ (Bᵀ d B)] A, which takes 36 products where the plain sum takes 144.
 */
import type { Float } from "@rayfarm/jit";

/** The side of a tile's input, and of its transform. */
export const POINTS = 6;

/**
 * The point −1. A signal that repeats each sample has the factor 1 + z, so its transform is zero there, and upsampled
 * channels take only 25 products.
 */
const NYQUIST = 2;

/** Of a place in a transformed tile, counted row by row. */
export const isZeroWhenUpsampled = (place: number): boolean =>
  place % POINTS === NYQUIST || Math.floor(place / POINTS) === NYQUIST;

/** G g */
export function transformFilter(a: number, b: number, c: number): number[] {
  return [a / 4, -(a + b + c) / 6, -(a - b + c) / 6, (a + 2 * b + 4 * c) / 24, (a - 2 * b + 4 * c) / 24, c];
}

/** Bᵀ d */
export function transformInput([d0, d1, d2, d3, d4, d5]: readonly Float[]): Float[] {
  const [even, odd] = [d4.sub(d2.mul(4)), d3.sub(d1.mul(4))];
  const [evenStep, oddStep] = [d4.sub(d2), d3.sub(d1)];
  const doubled = oddStep.add(oddStep);
  return [
    d0.sub(d2).mul(4).add(evenStep),
    even.add(odd),
    even.sub(odd),
    evenStep.add(doubled),
    evenStep.sub(doubled),
    d5.sub(d3).sub(oddStep.mul(4)),
  ];
}

/** The same for the samples a, b, b, c, c, d. */
export function transformUpsampled([a, b, c, d]: readonly Float[]): Float[] {
  return transformInput([a, b, b, c, c, d]);
}

/** Aᵀ m */
export function transformOutput([m0, m1, m2, m3, m4, m5]: readonly Float[]): Float[] {
  const [nearSum, nearStep, farSum, farStep] = [m1.add(m2), m1.sub(m2), m3.add(m4), m3.sub(m4)];
  return [
    m0.add(nearSum).add(farSum),
    nearStep.add(farStep.add(farStep)),
    nearSum.add(farSum.mul(4)),
    nearStep.add(farStep.mul(8)).add(m5),
  ];
}

/** Applies a transform to each column of a grid. The result lies row by row. */
export function downColumns<T>(rows: readonly T[][], transform: (column: T[]) => T[]): T[][] {
  const columns = rows[0].map((_, x) => transform(rows.map((row) => row[x])));
  return columns[0].map((_, y) => columns.map((column) => column[y]));
}
