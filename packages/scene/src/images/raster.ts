import type { Image } from "../frame.js";

/** CIE x and y of red, green, blue and white. */
export type Chromaticities = readonly number[];

export const LARGEST_HALF = 65_504;

type Samples = Uint8Array | Uint16Array | Float32Array;

/** RGB or RGBA from the top row down. */
export interface Raster<Pixels extends Samples = Samples> {
  channels: 3 | 4;
  pixels: Pixels;
}

/** What an image file's header tells. Its `decode` gives the values as they are stored. */
export interface ImageFile extends Image {
  hasAlpha: boolean;
  /** Of linear values, if the file declares them. */
  chromaticities?: Chromaticities;
  /** Set if the file has an ICC profile: decodes to sRGB by it. */
  decodeToSrgb?: Image["decode"];
  /** Whether it holds the six faces of an OpenEXR cube map. */
  isCubeMap?: boolean;
}

/** Sets no memory aside for pixels until they are decoded. Any error but a `SceneError` means damage. */
export type RasterReader = (bytes: Buffer, label: string) => ImageFile | Promise<ImageFile>;

/** The sample that stands for 1. */
export const whiteOf = (pixels: Samples): number =>
  pixels instanceof Float32Array ? 1 : pixels instanceof Uint16Array ? 65_535 : 255;

/** Many programs write a fourth byte of zeros to TGA and BMP, and mean nothing by it. Works in place. */
export function ignoreEmptyAlpha(rgba: Uint8Array): Raster {
  let at = 3;
  while (at < rgba.length && rgba[at] === 0) at += 4;
  if (at > rgba.length) for (let i = 3; i < rgba.length; i += 4) rgba[i] = 255;
  return { channels: 4, pixels: rgba };
}
