import type { Vector } from "../frame.js";
import { LIMITS } from "../limits.js";

const SAMPLES = 255;
/** Nearer than this many times its own spread, a model loses at most four bits, and stays as written. */
const FAR = 16;

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

/**
 * Keeps surveyed coordinates precise: moves far positions, in place, to where 32-bit floats are fine enough, and gives
 * the origin that they then count from. Medians pay no heed to a stray vertex, which such files often have at zero.
 */
export function recenter(positions: Float32Array | Float64Array): Vector {
  const count = positions.length / 3;
  const size = Math.min(count, SAMPLES);
  const samples = Array.from({ length: size }, (_, i) => 3 * Math.floor((i * count) / size))
    .map((at) => [positions[at], positions[at + 1], positions[at + 2]])
    .filter((point) => point.every(Number.isFinite));
  const [x, y, z] = [0, 1, 2].map((axis) => median(samples.map((point) => point[axis])));
  const spread = median(samples.map((p) => Math.max(Math.abs(p[0] - x), Math.abs(p[1] - y), Math.abs(p[2] - z))));
  const distance = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
  if (!(distance > FAR * spread && distance <= LIMITS.magnitude)) return [0, 0, 0];
  for (let i = 0; i < positions.length; i += 3) {
    positions[i] -= x;
    positions[i + 1] -= y;
    positions[i + 2] -= z;
  }
  return [x, y, z];
}
