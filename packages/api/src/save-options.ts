import { UsageError } from "./errors.js";
import { isVideo, parsePattern, stillFormatOf, type StillFormat } from "./outputs/patterns.js";

export interface SaveOptions {
  /** Of PNG. Default: 8. */
  bitDepth?: 8 | 16;
  /** Stores EXR colours as 16-bit floats. */
  half?: boolean;
}

export function formatOf(path: string, options: SaveOptions): StillFormat {
  const pattern = parsePattern(path);
  if (isVideo(pattern)) throw new UsageError(`${path} is a video. A frame can be saved as .png or .exr.`);
  return stillFormatOf(pattern, options);
}
