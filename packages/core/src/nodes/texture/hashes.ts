/** The hashes behind Cycles' textures. Patterns line up only if every bit is the same. */
import { type Float, float, type Int, int, type Vec3, vec3 } from "@rayfarm/jit";

// The two parts share no bit, and Arm adds and shifts in one instruction.
const rotate = (word: Int, count: number): Int => word.shl(count).add(word.shr(32 - count));

/**
 * Jenkins' lookup3, of one to four words. With `lowBits`, only the lowest six bits are right, which spares the
 * last rotations their left halves.
 */
export function jenkins(keys: readonly Int[], lowBits = false): Int {
  const seed = 0xdeadbeef + 4 * keys.length + 13;
  const state = [0, 1, 2].map((index) => (keys.at(index) ?? int(0)).add(seed));
  if (keys.length === 4) {
    [4, 6, 8, 16, 19, 4].forEach((count, round) => {
      const [a, b, c] = [round % 3, (round + 1) % 3, (round + 2) % 3];
      state[a] = state[a].sub(state[c]).xor(rotate(state[c], count));
      state[c] = state[c].add(state[b]);
    });
    state[0] = state[0].add(keys[3]);
  }
  [14, 11, 25, 16, 4, 14, 24].forEach((count, round) => {
    const [from, to] = [state[(round + 1) % 3], (round + 2) % 3];
    state[to] = state[to].xor(from).sub(lowBits && round >= 5 ? from.shr(32 - count) : rotate(from, count));
  });
  return state[2];
}

/** A word of 31 bits, as a number from 0 to 1. */
const unit = (word: Int): Float => word.toFloat().mul(1 / 0x8000_0000);

/** From 0 to 1, by the keys' bits. No key may be NaN. */
export const randomFloat = (...keys: Float[]): Float => unit(jenkins(keys.map((key) => key.bits())).shr(1));

const shifted = (keys: readonly Float[], count: number): Float[] => [...keys.slice(-count), ...keys.slice(0, -count)];

/** As many numbers as there are keys. */
export function randomPoint(keys: readonly Float[]): Float[] {
  return keys.map((_, axis) => {
    if (axis === 0) return randomFloat(...keys);
    return keys.length < 4 ? randomFloat(...keys, float(axis)) : randomFloat(...shifted(keys, axis));
  });
}

export function randomColor(keys: readonly Float[]): Vec3 {
  const [x, y, z, w] = keys;
  if (keys.length === 4) return vec3(randomFloat(...keys), randomFloat(z, x, w, y), randomFloat(w, z, y, x));
  return vec3(randomFloat(...keys), randomFloat(...keys, float(1)), randomFloat(...keys, float(2)));
}

/** Jarzynski and Olano's PCG hashes (2020) of two to four words, with Cycles' signed shift: as many numbers back. */
export function pcg(keys: readonly Int[]): Float[] {
  const words = keys.map((key) => key.mul(1664525).add(1013904223));
  const { length } = words;
  const stir = (): void => {
    for (let axis = 0; axis < length; axis++) {
      const factor = length === 2 ? 1664525 : words[(axis + length - 1) % length];
      // Four words pair up as (y, w), (z, x), (x, y) and (y, z).
      const other = length === 4 ? [1, 2, 0, 1][axis] : (axis + 1) % length;
      words[axis] = words[axis].add(words[other].mul(factor));
    }
  };
  stir();
  words.forEach((word, axis) => (words[axis] = word.xor(word.sar(16))));
  stir();
  return words.map((word) => unit(word.and(0x7fff_ffff)));
}
