import { derivedFrom } from "../content-hash.js";
import type { Image } from "../frame.js";
import { whiteOf } from "./raster.js";

/** How high white stands over black, as a share of the image's width. */
const RELIEF = 0.005;

/** MTL's `bump` is a height map by the specification and a normal map by common use. A grey image is heights. */
export function asNormalMap(image: Image): Image {
  const { width, height } = image;
  const normalMap: Image = {
    width,
    height,
    async decode() {
      const { channels, pixels } = await image.decode();
      const white = whiteOf(pixels);
      let blueness = 0;
      for (let i = 0; i < pixels.length; i += channels) blueness += pixels[i + 2] - pixels[i];
      if (blueness > (32 / 255) * white * width * height) {
        return {
          channels,
          pixels:
            white === 255
              ? pixels
              : new Uint8Array(Uint8ClampedArray.from(pixels, (value) => (255 * value) / white).buffer),
        };
      }

      const level = (x: number, y: number): number =>
        pixels[(((y + height) % height) * width + ((x + width) % width)) * channels];
      const slope = (RELIEF * width) / (2 * white);
      const normals = new Uint8Array(width * height * 3);
      for (let y = 0, out = 0; y < height; y++) {
        for (let x = 0; x < width; x++) {
          const right = (level(x - 1, y) - level(x + 1, y)) * slope;
          const up = (level(x, y + 1) - level(x, y - 1)) * slope;
          const factor = 127.5 / Math.sqrt(right * right + up * up + 1);
          normals[out++] = 128 + right * factor;
          normals[out++] = 128 + up * factor;
          normals[out++] = 128 + factor;
        }
      }
      return { channels: 3, pixels: normals };
    },
  };
  derivedFrom(Reflect.get(normalMap, "decode"), "normal map", image);
  return normalMap;
}
