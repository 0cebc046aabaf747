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

function multiply(columns: readonly number[], index: number): number {
  let digits = 0;
  for (let bit = 0; index >> bit !== 0; bit++) if (((index >> bit) & 1) === 1) digits ^= columns[bit];
  return digits;
}

/** Owen 1995: each digit is flipped or not by a coin that depends on the digits before it. */
function scramble(digits: number, seed: number): number {
  let flips = 0;
  for (let below = MAX_BITS; below > 0; below--)
    flips = 2 * flips + (mix(seed + ((digits | (1 << MAX_BITS)) >> below)) & 1);
  return ((digits ^ flips) << (32 - MAX_BITS)) | (mix(seed - digits - 1) >>> MAX_BITS);
}

/**
 * Each pair takes the same points in another order, by an upper triangular matrix, so that its first 2^k are still
 * evenly spread.
 */
function orderOf(pair: number): number[] {
  return Array.from({ length: MAX_BITS }, (_, bit) => (1 << bit) | (mix(pair * 64 + bit + 1) & ((1 << bit) - 1)));
}

export function sobolTable(bits: number, seed: number): Uint32Array {
  const table = new Uint32Array((GROUPS * 4) << bits);
  const sobol = sobolColumns();
  for (let dimension = 0; dimension < GROUPS * 4; dimension++) {
    const columns = orderOf(dimension >> 1).map((index) => multiply(sobol[dimension & 1], index));
    const key = mix(mix(seed + 1) + dimension);
    const start = ((dimension >> 2) << (bits + 2)) + (dimension & 3);
    for (let index = 0; index < 1 << bits; index++) table[start + 4 * index] = scramble(multiply(columns, index), key);
  }
  return table;
}
