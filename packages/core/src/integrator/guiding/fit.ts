/**
 * Fits one region's mixture to weighted directions, by expectation-maximisation with a prior against sharp lobes. The
 * BSDF's own density is one more component, of fixed shape, so the lobes go to the light that BSDF samples miss.
 */
import { WORD } from "@rayfarm/jit";
import { LOBES, TrainingSample } from "./layout.js";

/** A `TrainingSample`'s words. */
export const STRIDE = TrainingSample.size / WORD;
const wordOf = (field: keyof typeof TrainingSample.fields): number => TrainingSample.offsets[field] / WORD;
export const WEIGHT = wordOf("weight");
export const FACING = wordOf("facing");
export const RADIANCE = wordOf("radiance");
const DIRECTION = wordOf("direction");
const BSDF_PDF = wordOf("bsdfPdf");
const NEARNESS = wordOf("nearness");

export interface FittedLobe {
  axis: [number, number, number];
  parallax: number;
  sharpness: number;
  weight: number;
}

const ITERATIONS = 10;
const FIRST_SHARPNESS = 6;
const MAX_SHARPNESS = 20_000;

/** Each lobe is fitted as if it also had so many samples of a broad one, and so many whose parallax is what its rays' lengths say. */
const PRIOR_SAMPLES = 1;
const PARALLAX_PRIOR_SAMPLES = 1;

/**
 * The sums that one lobe's next parameters follow from. The first three are of the responsibilities, of those times the
 * weights, and of those times (1 − cos θ) / (1 + κ (1 − cos θ)). In the rest each responsibility is divided by that
 * falloff, and multiplies 1, the direction d, the offset x, the parts across the axis of x · x and of d · x, and the nearness.
 */
const Sum = {
  mass: 0,
  squares: 1,
  spread: 2,
  weight: 3,
  direction: 4,
  offset: 7,
  xx: 10,
  dx: 11,
  nearness: 12,
  length: 13,
} as const;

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
  const [dx, dy, dz, x, y, z, xx, dDotX, nearness] = sums.subarray(Sum.direction).map((sum) => sum / weight);
  const [ax, ay, az] = lobe.axis;
  const [meanAlong, directionAlong] = [x * ax + y * ay + z * az, dx * ax + dy * ay + dz * az];
  const variance = xx - (x * x + y * y + z * z - meanAlong * meanAlong);
  const covariance = dDotX - (dx * x + dy * y + dz * z - directionAlong * meanAlong);
  const priorVariance = radius * radius * (0.01 + PARALLAX_PRIOR_SAMPLES / samples) + 1e-30;
  const slope = (priorVariance * nearness - covariance) / (Math.max(variance, 0) + priorVariance);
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

/** The expectation step, over samples whose positions are offsets from the region's centre. Gives the BSDF's weight. */
function shareOut(samples: Float32Array, packed: Float64Array, sums: Float64Array, bsdfShare: number): number {
  const count = packed.length / Packed.length;
  let bsdfMass = 0;
  for (let at = 0; at < samples.length; at += STRIDE) {
    const x = samples[at];
    const y = samples[at + 1];
    const z = samples[at + 2];
    const dx = samples[at + DIRECTION];
    const dy = samples[at + DIRECTION + 1];
    const dz = samples[at + DIRECTION + 2];
    const bsdfDensity = bsdfShare * 4 * Math.PI * samples[at + BSDF_PDF];
    let density = bsdfDensity + 1e-30;
    for (let k = 0, lobe = 0; k < count; k++, lobe += Packed.length) {
      const tx = packed[lobe] - packed[lobe + Packed.parallax] * x;
      const ty = packed[lobe + 1] - packed[lobe + Packed.parallax] * y;
      const tz = packed[lobe + 2] - packed[lobe + Packed.parallax] * z;
      const height = Math.abs(1 - (tx * dx + ty * dy + tz * dz) / Math.sqrt(tx * tx + ty * ty + tz * tz + 1e-20));
      const falloff = 1 + packed[lobe + Packed.sharpness] * height;
      HEIGHTS[k] = height;
      density += DENSITIES[k] = packed[lobe + Packed.amplitude] / (falloff * falloff * falloff);
    }
    bsdfMass += (samples[at + WEIGHT] * bsdfDensity) / density;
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
      sums[own + Sum.nearness] += weight * samples[at + NEARNESS];
      sums[own + Sum.xx] += weight * (x * x + y * y + z * z - along * along);
      sums[own + Sum.dx] += weight * (dx * x + dy * y + dz * z - along * cosine);
    }
  }
  return bsdfMass;
}

export function meanOf(samples: Float32Array, word: number): number {
  let sum = 0;
  for (let at = word; at < samples.length; at += STRIDE) sum += samples[at];
  return (sum * STRIDE) / samples.length;
}

const weightOf = (samples: Float32Array): number => (meanOf(samples, WEIGHT) * samples.length) / STRIDE;

export function varianceOf(samples: Float32Array, word: number, mean: number): number {
  let sum = 0;
  for (let at = word; at < samples.length; at += STRIDE) sum += (samples[at] - mean) * (samples[at] - mean);
  return (sum * STRIDE) / samples.length;
}

/** Lobes start toward the ends of rays that are evenly spaced through the samples' weight. */
function firstLobes(samples: Float32Array): FittedLobe[] {
  const total = weightOf(samples);
  const lobes: FittedLobe[] = [];
  for (let at = 0, passed = 0; at < samples.length && lobes.length < LOBES; at += STRIDE) {
    passed += samples[at + WEIGHT];
    if (passed < ((lobes.length + 0.5) / LOBES) * total) continue;
    const [x, y, z] = [0, 1, 2].map(
      (axis) => samples[at + DIRECTION + axis] + samples[at + axis] * samples[at + NEARNESS],
    );
    const length = Math.sqrt(x * x + y * y + z * z) + 1e-20;
    lobes.push({
      axis: [x / length, y / length, z / length],
      parallax: samples[at + NEARNESS] / length,
      sharpness: FIRST_SHARPNESS,
      weight: 1,
    });
  }
  return lobes;
}

/** The lobes' weights sum to 1. The samples' positions become offsets from the centre. */
export function fitMixture(samples: Float32Array): { center: number[]; bsdfShare: number; lobes: FittedLobe[] } {
  const center = [0, 1, 2].map((axis) => Math.fround(meanOf(samples, axis)));
  const radius = Math.sqrt(center.reduce((sum, mean, axis) => sum + varianceOf(samples, axis, mean), 1e-24));
  for (let at = 0; at < samples.length; at += STRIDE)
    for (let axis = 0; axis < 3; axis++) samples[at + axis] -= center[axis];

  let lobes = firstLobes(samples);
  let bsdfShare = 0.5;
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const [packed, sums] = [
      new Float64Array(lobes.length * Packed.length),
      new Float64Array(lobes.length * Sum.length),
    ];
    const scale = (1 - bsdfShare) / lobes.reduce((sum, { weight }) => sum + weight, 0);
    lobes.forEach(({ axis, parallax, sharpness, weight }, k) => {
      const amplitude = (scale * weight * (1 + 2 * sharpness) * (1 + 2 * sharpness)) / (1 + sharpness);
      packed.set([axis[0], axis[1], axis[2], parallax, sharpness, amplitude], k * Packed.length);
    });
    bsdfShare = shareOut(samples, packed, sums, bsdfShare) / weightOf(samples);
    lobes = lobes
      .map((lobe, k) => update(lobe, sums.subarray(k * Sum.length, (k + 1) * Sum.length), radius))
      .filter(({ weight }) => weight > 0);
  }
  const mass = lobes.reduce((sum, { weight }) => sum + weight, 0);
  return { center, bsdfShare, lobes: lobes.map((lobe) => ({ ...lobe, weight: lobe.weight / mass })) };
}
