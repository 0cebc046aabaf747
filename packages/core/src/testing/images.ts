import type { Color, Environment, Texture } from "@rayfarm/scene/frame";
import { IDENTITY } from "@rayfarm/scene/math";

/** `rows` run from the top down, and hold texels of three or four bytes. */
export function imageTexture(rows: number[][][], changes?: Partial<Texture & { type: "image" }>): Texture {
  const decoded = { channels: rows[0][0].length as 3 | 4, pixels: Uint8Array.from(rows.flat(2)) };
  const image = { width: rows[0].length, height: rows.length, decode: () => Promise.resolve(decoded) };
  const sampling = { srgb: false, wrapU: "repeat", wrapV: "repeat", filter: "nearest" } as const;
  return { type: "image", image, uvSet: 0, uvTransform: [1, 0, 0, 0, 1, 0], ...sampling, ...changes };
}

export function mapSky(width: number, height: number, texel: (x: number, y: number) => Color, toMap = IDENTITY) {
  const pixels = new Float32Array(3 * width * height);
  for (let i = 0; i < width * height; i++) pixels.set(texel(i % width, Math.floor(i / width)), 3 * i);
  return { type: "image", image: { width, height, pixels }, intensity: 1, toMap } satisfies Environment;
}
