// Measures of noise and of agreement. A picture is linear RGB, row by row.
import type { Size } from "@rayfarm/image";
import { quantile } from "../farm/figures.js";
import { mean } from "./figures.js";

/** Two renders that differ only in their seed. */
export type Pair = number[][];

/** Keeps the darkest pixels from ruling a relative error. */
const DARK_SQUARED = 0.01;
const BLOCK = 16;

export const averageOf = ([a, b]: Pair): number[] => a.map((value, i) => (value + b[i]) / 2);

/** Bias counts. Multiplying the differences from two independent references leaves the references' noise out. */
export function relativeSquaredError(picture: number[], [a, b]: Pair): number {
  return mean(picture.map((value, i) => ((value - a[i]) * (value - b[i])) / (((a[i] + b[i]) / 2) ** 2 + DARK_SQUARED)));
}

/** Noise alone. The worst thousandth of the pixels is left out, since a few fireflies would decide the figure. */
export function relativeVariance([a, b]: Pair, brightness: number[]): number {
  const at = (i: number): number => (a[i] - b[i]) ** 2 / 2 / (brightness[i] ** 2 + DARK_SQUARED);
  const pixels = Array.from({ length: a.length / 3 }, (_, p) => (at(3 * p) + at(3 * p + 1) + at(3 * p + 2)) / 3);
  return mean(pixels.sort((x, y) => x - y).slice(0, Math.floor(0.999 * pixels.length)));
}

/** The channel means of squares of `side` pixels, which start every `step` pixels. */
function squares(picture: number[], { width, height }: Size, side: number, step: number): number[] {
  const means = [];
  for (let top = 0; top + side <= height; top += step) {
    for (let left = 0; left + side <= width; left += step) {
      const sums = [0, 0, 0];
      for (let y = top; y < top + side; y++) {
        for (let i = 3 * left; i < 3 * (left + side); i++) sums[i % 3] += picture[3 * y * width + i];
      }
      means.push(...sums.map((sum) => sum / side ** 2));
    }
  }
  return means;
}

/** How much pixels stand out from their neighbours in both renders at once, which noise does not. */
function contrast(pair: Pair, brightness: number[], size: Size): number {
  const scale = squares(brightness, size, 3, 1);
  const centre = (i: number): number => i + 6 * Math.floor(i / (3 * (size.width - 2))) + 3 * (size.width + 1);
  const [a, b] = pair.map((picture) =>
    squares(picture, size, 3, 1).map((around, i) => (picture[centre(i)] - around) / (scale[i] + 0.1)),
  );
  return mean(a.map((value, i) => value * b[i]));
}

/** Each is a share, and 0 for equal pictures. */
interface Differences {
  brightness: number;
  /** The 95th percentile over blocks. */
  blocks: number;
  /** Below 0, ours is the more blurred. */
  detail: number;
}

export function differences(ours: Pair, theirs: Pair, size: Size): Differences {
  const both = [ours, theirs].map(averageOf);
  const side = Math.min(BLOCK, size.width, size.height);
  const [ourBlocks, theirBlocks] = both.map((picture) => squares(picture, size, side, side));
  const gaps = theirBlocks.map((value, i) => Math.abs(ourBlocks[i] - value) / (value + 0.02));
  return {
    brightness: mean(both[0]) / mean(both[1]) - 1,
    blocks: quantile(gaps, 0.95),
    detail: contrast(ours, averageOf(both), size) / contrast(theirs, averageOf(both), size) - 1,
  };
}
