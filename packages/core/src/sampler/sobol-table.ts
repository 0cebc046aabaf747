/** A table of Owen-scrambled Sobol points, which all pixels share. */

/** A row of the table is four numbers: two pairs, each as evenly spread in the square as points can be. */
export const GROUPS = 64;

/** Pixels with more samples go through the table again, with other shifts. */
const MAX_BITS = 10;

export const sobolBitsFor = (samples: number): number => Math.min(MAX_BITS, 32 - Math.clz32(samples - 1));

/** The finaliser of MurmurHash3. */
function mix(value: number): number {
  let x = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return x ^ (x >>> 16);
}

/** The generator matrices of Sobol's first two dimensions, as columns with the first digit highest. */
function sobolColumns(): [number[], number[]] {
  const [first, second] = [[1 << (MAX_BITS - 1)], [1 << (MAX_BITS - 1)]];
  for (let bit = 1; bit < MAX_BITS; bit++) {
    first.push(first[bit - 1] >> 1);
    second.push(second[bit - 1] ^ (second[bit - 1] >> 1));
  }
  return [first, second];
}

/** Owen 1995: each digit is flipped or not by a coin that depends on the digits before it. */
function scramble(digits: number, seed: number): number {
  let flips = 0;
  for (let below = MAX_BITS; below > 0; below--)
    flips = 2 * flips + (mix(seed + ((digits | (1 << MAX_BITS)) >> below)) & 1);
  return ((digits ^ flips) << (32 - MAX_BITS)) | (mix(seed - digits - 1) >>> MAX_BITS);
}

/**
 * A coordinate's factor in the variance that scrambled points leave, by its first digit that is 1, for integrands
 * whose detail falls by `DECAY` with each digit (Owen 1997's gain coefficients, summed over the points).
 */
const DECAY = 0.4;
function digitFactor(weight: number): (digits: number) => number {
  const byZeros: number[] = [];
  for (let zeros = 0, sum = 0, detail = weight; zeros <= MAX_BITS; zeros++, sum += detail, detail *= DECAY) {
    byZeros.push(1 + sum - (zeros < MAX_BITS ? detail : 0));
  }
  return (digits) => byZeros[Math.clz32(digits) - 32 + MAX_BITS];
}

/** How much a pair matters: directions more than the choices beside them, and early bounces more than late ones. */
const weightOf = (pair: number): number => (pair % 2 === 0 ? 0.3 : 0.15) / (1 + 0.3 * (pair >> 1));

/** Few paths reach the late pairs, and those bring little light. */
const triedOrders = (pair: number): number => (pair < 32 ? 32 : 4);

/**
 * Every pair takes the points of Sobol's first two dimensions, in an order that an upper triangular matrix gives, so
 * its first 2^k stay perfectly spread. Each column of that matrix is the one that spreads them best together with
 * the pairs before, whose factors for each sample are in `products`. Random orders would leave pairs unrelated.
 */
function nextPair(pair: number, products: Float64Array): [Int32Array, Int32Array] {
  const [xs, ys] = [new Int32Array(products.length), new Int32Array(products.length)];
  const factor = digitFactor(weightOf(pair));
  const [first, second] = sobolColumns();
  for (let bit = 0, count = 1; count < products.length; bit++, count *= 2) {
    let best = { error: Infinity, x: 0, y: 0 };
    for (let attempt = 0; attempt < Math.min(count, triedOrders(pair)); attempt++) {
      const earlier = (mix(pair * MAX_BITS + bit + 1) + attempt * 0x9e3779b1) & (count - 1);
      const [x, y] = [first[bit] ^ xs[earlier], second[bit] ^ ys[earlier]];
      let error = 0;
      for (let i = 0; i < count; i++) error += products[count + i] * factor(xs[i] ^ x) * factor(ys[i] ^ y);
      if (error < best.error) best = { error, x, y };
    }
    for (let i = 0; i < count; i++) [xs[count + i], ys[count + i]] = [xs[i] ^ best.x, ys[i] ^ best.y];
  }
  for (let i = 0; i < products.length; i++) products[i] *= factor(xs[i]) * factor(ys[i]);
  return [xs, ys];
}

export function sobolTable(bits: number, seed: number): Uint32Array {
  const table = new Uint32Array((GROUPS * 4) << bits);
  const products = new Float64Array(1 << bits).fill(1);
  for (let pair = 0; pair < GROUPS * 2; pair++) {
    nextPair(pair, products).forEach((points, axis) => {
      const key = mix(mix(seed + 1) + 2 * pair + axis);
      const start = ((pair >> 1) << (bits + 2)) + 2 * (pair & 1) + axis;
      points.forEach((digits, index) => (table[start + 4 * index] = scramble(digits, key)));
    });
  }
  return table;
}
