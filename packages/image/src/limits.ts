import type { Size } from "./rects.js";

const LONGEST_WEBP_SIDE = 16_383;

/** Nothing if a file of that type can hold the picture. The other formats hold any that can be rendered. */
export function whyTooLarge(type: string, { width, height }: Size): string | undefined {
  if (type !== "webp" || Math.max(width, height) <= LONGEST_WEBP_SIDE) return undefined;
  return `WebP holds at most 16,383 pixels a side, and the picture is ${width}x${height}. Use JPEG or PNG.`;
}
