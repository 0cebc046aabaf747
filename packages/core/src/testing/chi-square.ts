/** Pearson's test of a staged sampler of directions against its density, for BSDFs and lights alike. */
import { type Bool, compileColumns, type Float, type Vec3, vec3 } from "@rayfarm/jit";
import { latticePoints } from "./lattice.js";

/** Each method is staged in a function of its own, so they cannot share staged values. */
export interface DirectionSampler {
  /** From a point of the unit cube. Samples that the density leaves out (failed ones, deltas) are not `counted`. */
  sample(u: Vec3): { direction: Vec3; counted: Bool };
  /** Per solid angle. It integrates to the share of samples that are counted. */
  pdf(direction: Vec3): Float;
}

const SAMPLES = 1 << 15;
const POINTS_PER_CELL = 21;
const MOST_SAMPLES_PER_CELL = 12;

/** A rectangle of the unit square, which maps to the sphere with equal areas. */
interface Cell {
  x: number;
  y: number;
  size: number;
  observed: number;
}

/**
 * Throws unless the directions follow the density. Cells shrink where samples crowd, so a small light or a narrow lobe
 * is tested as closely as a wide one. `memory` is for samplers that read scene data.
 */
export function assertFollowsDensity(sampler: DirectionSampler, memory?: WebAssembly.Memory): void {
  const draw = (x: Float, y: Float, z: Float) => {
    const { direction, counted } = sampler.sample(vec3(x, y, z));
    return [direction, counted];
  };
  const cells = divide(compileColumns(draw, 3, memory)(...latticePoints(SAMPLES)));
  const expected = integrate(
    cells,
    compileColumns((x, y, z) => sampler.pdf(vec3(x, y, z)), 3, memory),
  );

  const share = cells.reduce((sum, cell) => sum + cell.observed, 0) / SAMPLES;
  const integral = expected.reduce((sum, count) => sum + count, 0) / SAMPLES;
  if (!(Math.abs(integral - share) < 0.01)) {
    throw new Error(`The density integrates to ${integral}, but ${share} of the samples count.`);
  }
  // Few bins see a broad error, and many see a local one.
  for (const bins of [8, 100]) {
    const score = standardScore(cells, expected, Math.max((share * SAMPLES) / bins, 100));
    if (!(score < 3)) throw new Error(`The samples do not follow the density: chi-square is ${score} deviations high.`);
  }
}

/** The leaves of a quadtree over the samples, neighbours in turn. */
function divide([x, y, z, counted]: Float32Array[]): Cell[] {
  const across = Float64Array.from(x, (_, i) => Math.atan2(y[i], x[i]) / (2 * Math.PI) + 0.5);
  const down = Float64Array.from(z, (_, i) => (1 - z[i] / Math.sqrt(x[i] * x[i] + y[i] * y[i] + z[i] * z[i])) / 2);
  const cells: Cell[] = [];
  const visit = (left: number, top: number, size: number, samples: number[]) => {
    if ((samples.length <= MOST_SAMPLES_PER_CELL && size < 0.05) || size < 1e-7) {
      cells.push({ x: left, y: top, size, observed: samples.length });
      return;
    }
    const half = size / 2;
    const quarters: number[][] = [[], [], [], []];
    for (const i of samples) quarters[Number(across[i] >= left + half) + 2 * Number(down[i] >= top + half)].push(i);
    quarters.forEach((quarter, q) => visit(left + (q & 1) * half, top + (q >> 1) * half, half, quarter));
  };
  visit(
    0,
    0,
    1,
    [...counted.keys()].filter((i) => counted[i] === 1),
  );
  return cells;
}

/** How many samples each cell should get, by a Fibonacci lattice. */
function integrate(cells: Cell[], pdf: (...columns: Float32Array[]) => Float32Array[]): number[] {
  const [x, y, z] = [0, 1, 2].map(() => new Float32Array(cells.length * POINTS_PER_CELL));
  for (let i = 0; i < x.length; i++) {
    const cell = cells[Math.floor(i / POINTS_PER_CELL)];
    const angle = (cell.x + (cell.size * ((i % POINTS_PER_CELL) + 0.5)) / POINTS_PER_CELL - 0.5) * 2 * Math.PI;
    const cos = 1 - 2 * (cell.y + (cell.size * (((i * 13) % POINTS_PER_CELL) + 0.5)) / POINTS_PER_CELL);
    const sin = Math.sqrt(1 - cos * cos);
    x[i] = sin * Math.cos(angle);
    y[i] = sin * Math.sin(angle);
    z[i] = cos;
  }
  const [densities] = pdf(x, y, z);
  const expected = cells.map(() => 0);
  densities.forEach((density, i) => (expected[Math.floor(i / POINTS_PER_CELL)] += density));
  return expected.map((sum, i) => (sum / POINTS_PER_CELL) * 4 * Math.PI * cells[i].size * cells[i].size * SAMPLES);
}

/** Pools cells into bins of `binSize` samples, and turns chi-square into a normal deviate (Wilson and Hilferty). */
function standardScore(cells: Cell[], expectedCounts: number[], binSize: number): number {
  let [statistic, bins, observed, expected] = [0, 0, 0, 0];
  cells.forEach((cell, i) => {
    observed += cell.observed;
    expected += expectedCounts[i];
    if (observed < binSize && i < cells.length - 1) return;
    statistic += ((observed - expected) * (observed - expected)) / Math.max(expected, 100);
    [bins, observed, expected] = [bins + 1, 0, 0];
  });
  const variance = 2 / (9 * bins);
  return (Math.cbrt(statistic / bins) - 1 + variance) / Math.sqrt(variance);
}
