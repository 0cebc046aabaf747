import { SceneError } from "../error.js";
import type { Matrix, Placement } from "../frame.js";
import { LIMITS } from "../limits.js";
import { cofactors, determinant, sameNumbers } from "../math/index.js";

const MOTION_STEPS = 8;

/** The moments that a frame's motion blur is sampled at: none if the shutter is not open for any time. */
export function shutterTimes(seconds: number, openSeconds: number): number[] {
  if (openSeconds === 0) return [];
  return Array.from({ length: MOTION_STEPS + 1 }, (_, step) => seconds + (step / MOTION_STEPS - 0.5) * openSeconds);
}

function norm(m: Matrix): number {
  let sum = 0;
  for (let i = 0; i < 12; i++) if (i % 4 !== 3) sum += m[i] * m[i];
  return Math.sqrt(sum);
}

/**
 * Scaling one axis to 0 flattens an object, which is given a hair's thickness here. Scaling more to 0 is how
 * animations hide things, and gives nothing.
 */
function invertible(m: Matrix, label: string): Matrix | undefined {
  if (!m.every((x) => Math.abs(x) <= LIMITS.magnitude)) {
    throw new SceneError(
      `${label}: an object is moved or scaled past the limit of ${LIMITS.magnitude.toExponential()}.`,
    );
  }
  const areas = cofactors(m);
  const [size, area] = [norm(m), norm(areas)];
  if (size * LIMITS.magnitude < 1 || area <= 1e-12 * size * size) return undefined;
  if (Math.abs(determinant(m)) > 1e-12 * area * size) return m;
  return m.map((x, i) => x + (areas[i] * 1e-7 * size) / area);
}

/** Where something is in a frame, and how it moves while the shutter is open; nothing if it is scaled away. */
export function placementOf(
  transformAt: (seconds: number) => Matrix,
  seconds: number,
  shutter: readonly number[],
  label: string,
): Placement | undefined {
  const transform = invertible(transformAt(seconds), label);
  if (!transform || shutter.length === 0) return transform && { transform };
  const motion = shutter.map((moment) => invertible(transformAt(moment), label));
  // Blending toward a mirror image would pass through a flat one.
  const isMirrored = determinant(transform) < 0;
  if (!motion.every((step): step is Matrix => step !== undefined && determinant(step) < 0 === isMirrored))
    return { transform };
  return motion.every((step) => sameNumbers(step, transform)) ? { transform } : { transform, motion: thin(motion) };
}

/** Drops every other step for as long as blending their neighbours gives nearly the same. */
function thin(motion: Matrix[]): Matrix[] {
  if (motion.length === 2) return motion;
  const [first, last] = [motion[0], motion[motion.length - 1]];
  const travel = Math.max(...[3, 7, 11].map((i) => Math.abs(last[i] - first[i])));
  const isBetweenNeighbours = (step: Matrix, at: number): boolean =>
    step.every(
      (x, i) =>
        Math.abs(x - (motion[at - 1][i] + motion[at + 1][i]) / 2) <= (i % 4 === 3 ? 2e-3 * travel : 1e-4 * norm(step)),
    );
  const canThin = motion.every((step, at) => at % 2 === 0 || isBetweenNeighbours(step, at));
  return canThin ? thin(motion.filter((_, at) => at % 2 === 0)) : motion;
}
