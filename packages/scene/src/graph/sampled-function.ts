/** Cycles, too, reads ramps and curves from 257 samples, so a constant ramp's steps fall in the same places. */
export const SAMPLED_INTERVALS = 256;

/** `steps` holds each sample until the next; `extended` goes on beyond the ends in straight lines. */
type Reading = "steps" | "clamped" | "extended";

/** For each reading, how far before a sample and how far toward the next it may go, in intervals. */
const SHARES: Record<Reading, number[]> = { steps: [0, 0], clamped: [0, 1], extended: [-1e15, 1e15] };

/**
 * Rows of four numbers. The first holds `start`, the intervals per unit, and the two `SHARES`. The samples follow,
 * and then one more, which carries the last interval on.
 */
export function sampleFunction(
  valuesAt: (x: number) => readonly number[],
  [start, end]: readonly [number, number],
  reading: Reading,
): Float32Array {
  const rows = new Float32Array(4 * (SAMPLED_INTERVALS + 3));
  const span = Math.max(end - start, 1e-6);
  rows.set([start, SAMPLED_INTERVALS / span, ...SHARES[reading]]);
  for (let index = 0; index <= SAMPLED_INTERVALS; index++) {
    rows.set(valuesAt(start + (span * index) / SAMPLED_INTERVALS), 4 * (index + 1));
  }
  for (let at = rows.length - 4; at < rows.length; at++) {
    rows[at] = reading === "extended" ? 2 * rows[at - 4] - rows[at - 8] : rows[at - 4];
  }
  return rows;
}
