/** Perlin's improved gradient noise (2002), with Cycles' hash and gradients. */
import { callShared, type Float, type Int, variable, when } from "@rayfarm/jit";
import { oneIf, remainder, smootherStep } from "../arithmetic.js";
import { jenkins } from "./hashes.js";
import type { Point } from "./point.js";

const negatedByBit = (value: Float, hash: Int, bit: number): Float => value.bits().xor(hash.shr(bit).shl(31)).asFloat();

/** By dimension: the product of a corner's gradient with the way from that corner. */
const GRADIENTS: ((hash: Int, from: Point) => Float)[] = [
  (hash, [x]) => negatedByBit(hash.and(7).add(1).toFloat(), hash, 3).mul(x),
  (hash, [x, y]) => {
    const alongX = hash.and(4).eq(0);
    return negatedByBit(alongX.select(x, y), hash, 0).add(negatedByBit(alongX.select(y, x), hash, 1).mul(2));
  },
  (hash, [x, y, z]) => {
    const index = hash.and(15);
    const second = index.lt(4).select(y, index.and(13).eq(12).select(x, z));
    return negatedByBit(index.lt(8).select(x, y), hash, 0).add(negatedByBit(second, hash, 1));
  },
  (hash, point) => {
    const index = hash.and(31);
    const terms = [24, 16, 8].map((limit, axis) =>
      negatedByBit(index.lt(limit).select(point[axis], point[axis + 1]), hash, axis),
    );
    return terms[0].add(terms[1]).add(terms[2]);
  },
];

/** By dimension: what brings the noise to between -1 and 1. */
const SCALES = [0.25, 0.6616, 0.982, 0.8344];

const PERIOD = 100_000;

/** Far out, where floats have no fractions left, the noise repeats. */
function wrapped(point: Point): Point {
  const near = point.map((part) => variable(part));
  const farthest = point.map((part) => part.abs()).reduce((most, size) => most.max(size));
  when(farthest.ge(PERIOD), () => {
    for (const part of near) part.update((far) => remainder(far, PERIOD).add(oneIf(far.abs().ge(1e6)).mul(0.5)));
  });
  return near.map((part) => part.get());
}

/** From -1 to 1. It is written out in place, for the loop over octaves; V8 merges what the corners' hashes share. */
export function perlin(point: Point): Float {
  const axes = wrapped(point).map((part) => {
    const floor = part.floor();
    const [cell, fraction] = [floor.toInt(), part.sub(floor)];
    return { cells: [cell, cell.add(1)], from: [fraction, fraction.sub(1)], fade: smootherStep(fraction) };
  });
  const blend = (corner: Int[], way: Float[]): Float => {
    if (corner.length === axes.length) return GRADIENTS[axes.length - 1](jenkins(corner, true), way);
    const { cells, from, fade } = axes[axes.length - 1 - corner.length];
    const [low, high] = [0, 1].map((side) => blend([cells[side], ...corner], [from[side], ...way]));
    return low.mix(high, fade);
  };
  return blend([], []).mul(SCALES[point.length - 1]);
}

export const sharedPerlin = (point: Point): Float =>
  callShared(`perlin ${point.length}`, point, (...given) => [perlin(given)])[0];
