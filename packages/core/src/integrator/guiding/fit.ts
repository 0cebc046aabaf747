/** Fits one region's mixture to weighted directions, by expectation-maximisation with a prior against sharp lobes. */
import { LOBES } from "./layout.js";

/** A sample's numbers: position, weight, direction and facing, as in `TrainingSample`. */
export const STRIDE = 8;
export const WEIGHT = 3;
const DIRECTION = 4;
export const FACING = 7;

export interface FittedLobe {
  axis: [number, number, number];
  parallax: number;
  sharpness: number;
  weight: number;
}

const ITERATIONS = 6;
const FIRST_SHARPNESS = 6;
const MAX_SHARPNESS = 20_000;

/** Each lobe is fitted as if it also had so many samples of a broad one, and so many that show no parallax. */
const PRIOR_SAMPLES = 1;
const PARALLAX_PRIOR_SAMPLES = 2;

/**
 * The sums that one lobe's next parameters follow from. The first three are of the responsibilities, of those times the
 * weights, and of those times (1 − cos θ) / (1 + κ (1 − cos θ)). In the rest each responsibility is divided by that
 * falloff, and multiplies 1, the direction d, the offset x, and the parts across the axis of x · x and of d · x.
 */
const Sum = { mass: 0, squares: 1, spread: 2, weight: 3, direction: 4, offset: 7, xx: 10, dx: 11, length: 12 } as const;

/** A lobe's numbers while samples are shared out. */
const Packed = { axis: 0, parallax: 3, sharpness: 4, amplitude: 5, length: 6 } as const;

/** The κ at which the likelihood is stationary: the positive root of a quadratic. */
function sharpnessFor(spread: number): number {
  const m = 3 * spread;
  const b = 3 * m - 2;
  return Math.min(MAX_SHARPNESS, Math.max(0.01, (Math.sqrt(Math.max(0, b * b - 8 * m * (m - 3))) - b) / (4 * m)));
}

/** The parallax is the slope of a linear regression of direction on position, across the axis. */
function update(lobe: FittedLobe, sums: Float64Array, radius: number): FittedLobe {
  const [mass, squares, spreadSum, weight] = sums;
  if (!(weight > 0 && squares > 0)) return { ...lobe, weight: 0 };
  const samples = (mass * mass) / squares;
  const [dx, dy, dz, x, y, z, xx, dDotX] = sums.subarray(Sum.direction).map((sum) => sum / weight);
  const [ax, ay, az] = lobe.axis;
  const [meanAlong, directionAlong] = [x * ax + y * ay + z * az, dx * ax + dy * ay + dz * az];
  const variance = xx - (x * x + y * y + z * z - meanAlong * meanAlong);
  const covariance = dDotX - (dx * x + dy * y + dz * z - directionAlong * meanAlong);
  const slope =
    (-covariance / (Math.max(variance, 0) + 0.01 * radius * radius + 1e-30)) *
    (samples / (samples + PARALLAX_PRIOR_SAMPLES));
  const parallax = Math.max(-0.5 / radius, Math.min(2 / radius, slope));
  const across: [number, number, number] = [x - meanAlong * ax, y - meanAlong * ay, z - meanAlong * az];
  const axis: [number, number, number] = [
    dx + parallax * across[0],
    dy + parallax * across[1],
    dz + parallax * across[2],
  ];
  const length = Math.sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
  if (!(length > 1e-6)) return { ...lobe, weight: 0 };
  const prior = 1 / (1 + lobe.sharpness);
  const spread = ((spreadSum / mass) * samples + prior * PRIOR_SAMPLES) / (samples + PRIOR_SAMPLES);
  return {
    axis: [axis[0] / length, axis[1] / length, axis[2] / length],
    parallax,
    sharpness: sharpnessFor(spread),
    weight: mass,
  };
}

const [DENSITIES, HEIGHTS] = [new Float64Array(LOBES), new Float64Array(LOBES)];

/** The expectation step, over samples whose positions are offsets from the region's centre. */
function shareOut(samples: Float32Array, packed: Float64Array, sums: Float64Array): void {
  const count = packed.length / Packed.length;
  for (let at = 0; at < samples.length; at += STRIDE) {
    const x = samples[at];
    const y = samples[at + 1];
    const z = samples[at + 2];
    const dx = samples[at + DIRECTION];
    const dy = samples[at + DIRECTION + 1];
    const dz = samples[at + DIRECTION + 2];
    let density = 1e-30;
    for (let k = 0, lobe = 0; k < count; k++, lobe += Packed.length) {
      const tx = packed[lobe] - packed[lobe + Packed.parallax] * x;
      const ty = packed[lobe + 1] - packed[lobe + Packed.parallax] * y;
      const tz = packed[lobe + 2] - packed[lobe + Packed.parallax] * z;
      const height = Math.abs(1 - (tx * dx + ty * dy + tz * dz) / Math.sqrt(tx * tx + ty * ty + tz * tz + 1e-20));
      const falloff = 1 + packed[lobe + Packed.sharpness] * height;
      HEIGHTS[k] = height;
      density += DENSITIES[k] = packed[lobe + Packed.amplitude] / (falloff * falloff * falloff);
    }
    for (let k = 0, lobe = 0, own = 0; k < count; k++, lobe += Packed.length, own += Sum.length) {
      if (DENSITIES[k] < 0.03 * density) continue;
      const mass = (samples[at + WEIGHT] * DENSITIES[k]) / density;
      const weight = mass / (1 + packed[lobe + Packed.sharpness] * HEIGHTS[k]);
      const along = x * packed[lobe] + y * packed[lobe + 1] + z * packed[lobe + 2];
      const cosine = dx * packed[lobe] + dy * packed[lobe + 1] + dz * packed[lobe + 2];
      sums[own + Sum.mass] += mass;
      sums[own + Sum.squares] += mass * samples[at + WEIGHT];
      sums[own + Sum.spread] += weight * HEIGHTS[k];
      sums[own + Sum.weight] += weight;
      sums[own + Sum.direction] += weight * dx;
      sums[own + Sum.direction + 1] += weight * dy;
      sums[own + Sum.direction + 2] += weight * dz;
      sums[own + Sum.offset] += weight * x;
      sums[own + Sum.offset + 1] += weight * y;
      sums[own + Sum.offset + 2] += weight * z;
      sums[own + Sum.xx] += weight * (x * x + y * y + z * z - along * along);
      sums[own + Sum.dx] += weight * (dx * x + dy * y + dz * z - along * cosine);
    }
  }
}

export function meanOf(samples: Float32Array, word: number): number {
  let sum = 0;
  for (let at = word; at < samples.length; at += STRIDE) sum += samples[at];
  return (sum * STRIDE) / samples.length;
}

export function varianceOf(samples: Float32Array, word: number, mean: number): number {
  let sum = 0;
  for (let at = word; at < samples.length; at += STRIDE) sum += (samples[at] - mean) * (samples[at] - mean);
  return (sum * STRIDE) / samples.length;
}

/** Lobes start at directions that are evenly spaced through the samples' weight. */
function firstLobes(samples: Float32Array): FittedLobe[] {
  const total = (meanOf(samples, WEIGHT) * samples.length) / STRIDE;
  const lobes: FittedLobe[] = [];
  for (let at = 0, passed = 0; at < samples.length && lobes.length < LOBES; at += STRIDE) {
    passed += samples[at + WEIGHT];
    if (passed < ((lobes.length + 0.5) / LOBES) * total) continue;
    const [x, y, z] = samples.subarray(at + DIRECTION, at + DIRECTION + 3);
    lobes.push({ axis: [x, y, z], parallax: 0, sharpness: FIRST_SHARPNESS, weight: 1 });
  }
  return lobes;
}

/** The weights sum to 1. The samples' positions become offsets from the centre. */
export function fitMixture(samples: Float32Array): { center: number[]; lobes: FittedLobe[] } {
  const center = [0, 1, 2].map((axis) => Math.fround(meanOf(samples, axis)));
  const radius = Math.sqrt(center.reduce((sum, mean, axis) => sum + varianceOf(samples, axis, mean), 1e-24));
  for (let at = 0; at < samples.length; at += STRIDE)
    for (let axis = 0; axis < 3; axis++) samples[at + axis] -= center[axis];

  let lobes = firstLobes(samples);
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const [packed, sums] = [
      new Float64Array(lobes.length * Packed.length),
      new Float64Array(lobes.length * Sum.length),
    ];
    lobes.forEach(({ axis, parallax, sharpness, weight }, k) => {
      const amplitude = (weight * (1 + 2 * sharpness) * (1 + 2 * sharpness)) / (1 + sharpness);
      packed.set([axis[0], axis[1], axis[2], parallax, sharpness, amplitude], k * Packed.length);
    });
    shareOut(samples, packed, sums);
    lobes = lobes
      .map((lobe, k) => update(lobe, sums.subarray(k * Sum.length, (k + 1) * Sum.length), radius))
      .filter(({ weight }) => weight > 0);
  }
  const mass = lobes.reduce((sum, { weight }) => sum + weight, 0);
  return { center, lobes: lobes.map((lobe) => ({ ...lobe, weight: lobe.weight / mass })) };
}
