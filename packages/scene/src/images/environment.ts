import { derivedFrom } from "../content-hash.js";
import { SceneError } from "../error.js";
import type { EnvironmentImage } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { srgbToLinear } from "../math/index.js";
import { cubeToPanorama } from "./cube-map.js";
import { whiteOf, type Raster } from "./raster.js";
import { openImage } from "./texture.js";

/** Reads a latitude-longitude map in any image format, or an OpenEXR cube map. */
export async function readEnvironmentImage(bytes: Buffer, label: string): Promise<EnvironmentImage> {
  const image = await openImage(bytes, label);
  const { width, height, isCubeMap } = image;
  checkLimit(label, width * height, "pixels", LIMITS.environmentPixels);
  if (isCubeMap && height !== 6 * width) {
    throw new SceneError(`${label} is marked as a cube map, but is not six square faces high.`);
  }
  const pixels = toRadiance(await (image.colorManaged ?? image).decode());
  const map = isCubeMap ? cubeToPanorama(pixels, width) : { width, height, pixels };
  derivedFrom(map.pixels, "environment", bytes);
  return map;
}

/** Floats are linear, and whole numbers are sRGB. */
function toRadiance({ channels, pixels }: Raster): Float32Array {
  const white = whiteOf(pixels);
  const linear = white > 1 && Float32Array.from({ length: white + 1 }, (_, level) => srgbToLinear(level / white));
  const length = (pixels.length / channels) * 3;
  const rgb = pixels instanceof Float32Array ? pixels.subarray(0, length) : new Float32Array(length);
  for (let i = 0, out = 0; out < length; i += channels) {
    for (let at = i; at < i + 3; at++) rgb[out++] = linear ? linear[pixels[at]] : pixels[at] >= 0 ? pixels[at] : 0;
  }
  return rgb;
}
