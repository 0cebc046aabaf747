import { type Float, type Int, int, type IntLike, ROW, struct } from "@rayfarm/jit";
import { globals } from "../globals.js";
import { GROUPS } from "./sobol-table.js";

const Row = struct({ x: "int", y: "int", z: "int", w: "int" });

/** Swapping these groups of bits with their neighbours reverses 16 bits. */
const SWAPS = [
  [1, 0x5555],
  [2, 0x3333],
  [4, 0x0f0f],
  [8, 0x00ff],
];

/** Wellons' "lowbias32". */
export function hash(value: Int): Int {
  const x = value.xor(value.shr(16)).mul(0x7feb352d);
  const y = x.xor(x.shr(15)).mul(0x846ca68b);
  return y.xor(y.shr(16));
}

/** A word's high bits as a number in [0, 1). */
export const unitOf = (word: Int): Float =>
  word
    .shr(8)
    .toFloat()
    .mul(1 / (1 << 24));

/**
 * A path's random numbers: a function of the seed, pixel, sample and dimension alone.
 * Each pixel flips its own choice of the table's bits, which makes every number uniform and keeps all strata.
 */
export class Sampler {
  constructor(
    /** From `pixelSeed`. */
    readonly seed: Int,
    readonly sample: Int,
  ) {}

  static pixelSeed(x: Int, y: Int, sample: Int): Int {
    const { seed, sobolBits } = globals().read("seed", "sobolBits");
    return hash(hash(x.or(y.shl(16)).xor(hash(seed.add(1)))).add(sample.shr(sobolBits)));
  }

  /**
   * A number in [0, 1) for each of any number of keys, stratified over a pixel's samples. Keys that shared a row of the
   * table would move in step however many samples were taken, so each shuffles van der Corput's sequence in its own
   * way: every step lets low bits change only higher ones, as in Laine and Karras 2011.
   */
  numberFor(key: Int): Float {
    const seed = hash(this.seed.add(hash(key)));
    let digits = this.sample;
    for (const [shift, mask] of SWAPS) digits = digits.and(mask).shl(shift).or(digits.shr(shift).and(mask));
    digits = digits.shl(16).add(seed).mul(seed.shr(16).or(1));
    digits = digits.xor(digits.mul(0x6c50b47c)).add(hash(seed));
    digits = digits.xor(digits.mul(0xb82f1e52));
    return unitOf(digits);
  }

  /** Four numbers in [0, 1). Over a pixel's samples, x and y are stratified together, and so are z and w. */
  numbers(group: IntLike): Record<"x" | "y" | "z" | "w", Float> {
    const { sobol, sobolBits } = globals().read("sobol", "sobolBits");
    const index = this.sample.and(int(1).shl(sobolBits).sub(1));
    const row = Row.at(
      index.shl(Math.log2(ROW)).add(
        int(group)
          .and(GROUPS - 1)
          .shl(sobolBits)
          .mul(ROW)
          .add(sobol),
      ),
    ).read();
    const first = hash(this.seed.add(int(group).mul(0x9e3779b9)));
    const next = (flips: Int): Int => flips.xor(flips.shr(15)).mul(0x2c1b3c6d);
    const second = next(first);
    const third = next(second);
    const unit = (digits: Int, flips: Int): Float => unitOf(digits.xor(flips));
    return { x: unit(row.x, first), y: unit(row.y, second), z: unit(row.z, third), w: unit(row.w, next(third)) };
  }
}
