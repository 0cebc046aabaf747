import { UsageError } from "./errors.js";
import { isVideo, parsePattern, stillFormatOf, type StillFormat } from "./outputs/patterns.js";

export interface SaveOptions {
  /** Of PNG. Default: 8. */
  bitDepth?: 8 | 16;
  /** Stores EXR colours as 16-bit floats. */
  half?: boolean;
  /** Of JPEG and WebP, from 1 to 100. Default: 90. At 100, WebP is lossless. */
  quality?: number;
}

export function formatOf(path: string, options: SaveOptions): StillFormat {
  const pattern = parsePattern(path);
  if (isVideo(pattern)) throw new UsageError(`${path} is a video. A frame can be saved as .png, .exr, .jpg or .webp.`);
  const { quality } = options;
  if (quality !== undefined && !(Number.isInteger(quality) && quality >= 1 && quality <= 100)) {
    throw new RangeError(`quality is ${quality}; it should be a whole number from 1 to 100.`);
  }
  return stillFormatOf(pattern, options);
}
