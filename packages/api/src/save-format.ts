import { UsageError } from "./errors.js";
import { isVideo, parsePattern, stillFormatOf, type StillFormat } from "./outputs/patterns.js";
import type { SaveOptions } from "./save-options.js";

export function formatOf(path: string, options: SaveOptions): StillFormat {
  const pattern = parsePattern(path);
  if (isVideo(pattern)) throw new UsageError(`${path} is a video. A frame can be saved as .png, .exr, .jpg or .webp.`);
  const { quality } = options;
  if (quality !== undefined && !(Number.isInteger(quality) && quality >= 1 && quality <= 100)) {
    throw new RangeError(`quality is ${quality}; it should be a whole number from 1 to 100.`);
  }
  return stillFormatOf(pattern, options);
}
