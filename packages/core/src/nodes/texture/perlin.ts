/** Perlin's improved gradient noise (2002), with Cycles' hash and gradients. */
import { callShared, type Float, type Int, lookUpDoubledSign, variable, when } from "@rayfarm/jit";
import { oneIf, smootherStep } from "../arithmetic.js";
import { jenkins } from "./hashes.js";
import { dot, type Point } from "./point.js";

const negatedByBit = (value: Float, hash: Int, bit: number): Float => value.bits().xor(hash.shr(bit).shl(31)).asFloat();

/** The x, y and z of the directions to a cube's twelve edges, four of them twice. */
const CUBE_EDGES = [
  [1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0, 1, 0, -1, 0],
  [1, 1, -1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1],
  [0, 0, 0, 0, 1, 1, -1, -1, 1, 1, -1, -1, 0, 1, 0, -1],
];

/** By dimension: the product of a corner's gradient with the way from that corner. In three, it is doubled. */
const GRADIENTS: ((hash: Int, from: Point) => Float)[] = [
  (hash, [x]) => negatedByBit(hash.and(7).add(1).toFloat(), hash, 3).mul(x),
  (hash, [x, y]) => {
    const alongX = hash.and(4).eq(0);
    return negatedByBit(alongX.select(x, y), hash, 0).add(negatedByBit(alongX.select(y, x), hash, 1).mul(2));
  },
  (hash, point) =>
    dot(
      CUBE_EDGES.map((signs) => lookUpDoubledSign(signs, hash)),
      point,
    ),
  (hash, point) => {
    const index = hash.and(31);
    const terms = [24, 16, 8].map((limit, axis) =>
      negatedByBit(index.lt(limit).select(point[axis], point[axis + 1]), hash, axis),
    );
    return terms[0].add(terms[1]).add(terms[2]);
  },
];

/** By dimension: what brings the noise to between -1 and 1. */
const SCALES = [0.25, 0.6616, 0.982 / 2, 0.8344];

const PERIOD = 100_000;

/** Far out, where floats have no fractions left, the noise repeats. */
function wrapped(point: Point): Point {
  const near = point.map((part) => variable(part));
  const farthest = point.map((part) => part.abs()).reduce((most, size) => most.max(size));
  when(farthest.ge(PERIOD), () => {
    // A call of `remainder` here would make the loop over octaves spill its registers.
    const wrap = (far: Float): Float => far.sub(far.div(PERIOD).trunc().mul(PERIOD));
    for (const part of near) part.update((far) => wrap(far).add(oneIf(far.abs().ge(1e6)).mul(0.5)));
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
