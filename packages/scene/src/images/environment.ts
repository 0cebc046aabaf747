import { SceneError } from "../error.js";
import type { EnvironmentImage } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { srgbToLinear } from "../math/index.js";
import { readHdr } from "./hdr.js";
import { openImage } from "./texture.js";

const LARGEST_HALF = 65_504;

/** Reads a latitude-longitude map: Radiance, OpenEXR, or an sRGB panorama. */
export async function readEnvironmentImage(bytes: Buffer, label: string): Promise<EnvironmentImage> {
  const image = await decode(bytes, label);
  const { pixels } = image;
  for (let i = 0; i < pixels.length; i++) {
    const value = pixels[i];
    if (value >= 0 && value <= LIMITS.magnitude) continue;
    // A sun too bright for a half float is saved as infinity.
    pixels[i] = value === Infinity ? LARGEST_HALF : value > 0 ? LIMITS.magnitude : 0;
  }
  return image;
}

async function decode(bytes: Buffer, label: string): Promise<EnvironmentImage> {
  if (bytes.toString("latin1", 0, 2) === "#?") return readHdr(bytes, label);
  if (bytes.toString("hex", 0, 4) === "762f3101") return (await import("./exr.js")).readExr(bytes, label);
  if (/\.(hdr|exr)$/i.test(label)) throw new SceneError(`${label} is neither a Radiance nor an OpenEXR picture.`);

  const image = await openImage(bytes, label);
  const { width, height } = image;
  checkLimit(label, width * height, "pixels", LIMITS.environmentPixels);
  const { channels, pixels: encoded } = await image.decode();
  const linear = Float32Array.from({ length: 256 }, (_, level) => srgbToLinear(level / 255));
  const pixels = new Float32Array(width * height * 3);
  for (let i = 0, out = 0; i < encoded.length; i += channels) {
    for (let channel = 0; channel < 3; channel++) pixels[out++] = linear[encoded[i + channel]];
  }
  return { width, height, pixels };
}
