import { readExr } from "../cli/helpers.js";

export const [WIDTH, HEIGHT] = [64, 48];
const BLOCK = 4;

/** The mean of each block's channels, in 8-bit levels through a soft curve. */
export function levelsOf(exr: Buffer): number[] {
  const sums = Array.from({ length: (3 * WIDTH * HEIGHT) / BLOCK ** 2 }, () => 0);
  readExr(exr).forEach((value, i) => {
    const [x, y] = [Math.floor(i / 3) % WIDTH, Math.floor(i / 3 / WIDTH)].map((at) => Math.floor(at / BLOCK));
    sums[3 * ((y * WIDTH) / BLOCK + x) + (i % 3)] += Math.max(value, 0) / BLOCK ** 2;
  });
  return sums.map((light) => 255 * Math.sqrt((light + 0.02) / (1 + light)));
}
