/** Cycles' random numbers for objects, particles and islands: Bob Jenkins' lookup3, as a share of 2³² - 1. */

const rotate = (x: number, bits: number): number => (x << bits) | (x >>> (32 - bits));

export function randomOf(...keys: [number] | [number, number]): number {
  const start = 0xdeadbeef + (keys.length << 2) + 13;
  const state = [start + keys[0], start + (keys[1] ?? 0), start];
  for (const [step, bits] of [14, 11, 25, 16, 4, 14, 24].entries()) {
    const [target, other] = [(step + 2) % 3, (step + 1) % 3];
    state[target] = (state[target] ^ state[other]) - rotate(state[other], bits);
  }
  return shareOf(state[2]);
}

export const shareOf = (bits: number): number => Math.fround((bits >>> 0) / 0xffff_ffff);

export const randomOfName = (name: string): number =>
  randomOf(
    Buffer.from(name).reduce((hash, byte) => (Math.imul(hash, 37) + byte) | 0, 0),
    0,
  );
