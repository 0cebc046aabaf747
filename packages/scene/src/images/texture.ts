import type { Sharp } from "sharp";
import { asSceneError, SceneError } from "../error.js";
import type { Image } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";

export interface TextureImage extends Image {
  hasAlpha: boolean;
}

/** PNG, JPEG, WebP, GIF and TIFF. sharp reads more, but formats such as SVG can name other files. */
const SIGNATURES = /^(89504e47|ffd8ff|52494646.{8}57454250|47494638|49492a00|4d4d002a)/;

/** Texels are data as often as colour, and glTF says to ignore colour profiles. */
async function pipeline(bytes: Uint8Array): Promise<Sharp> {
  const { default: sharp } = await import("sharp");
  sharp.cache(false);
  return sharp(bytes, { ignoreIcc: true, limitInputPixels: false, failOn: "error" });
}

/** Reads an image's header now, and its pixels on demand. */
export async function openImage(bytes: Uint8Array, label: string): Promise<TextureImage> {
  if (!SIGNATURES.test(Buffer.from(bytes.subarray(0, 12)).toString("hex"))) {
    throw new SceneError(`${label} is not a PNG, JPEG, WebP, GIF or TIFF image. Convert it to one of those.`);
  }
  const refuse = (error: unknown): never => {
    throw asSceneError(`${label} is damaged or cut short`, error);
  };
  const { width, height, hasAlpha } = await (await pipeline(bytes)).metadata().catch(refuse);
  checkLimit(label, width * height, "pixels", LIMITS.texturePixels);
  return {
    width,
    height,
    hasAlpha,
    async decode() {
      const raw = (await pipeline(bytes)).toColourspace("srgb").raw({ depth: "uchar" });
      const { data, info } = await raw.toBuffer({ resolveWithObject: true }).catch(refuse);
      if (info.channels !== 3 && info.channels !== 4) return refuse(`it has ${info.channels} channels`);
      return { channels: info.channels, pixels: data };
    },
  };
}

export async function decodesAsImage(bytes: Uint8Array): Promise<boolean> {
  try {
    await (await openImage(bytes, "")).decode();
    return true;
  } catch {
    return false;
  }
}
