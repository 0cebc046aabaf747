import type { Tile } from "@rayfarm/core/tile";
import { log2 } from "@rayfarm/scene/math";
import { areaOf } from "./rects.js";
import { channelCountOf } from "./stitch.js";

/** Of the lit pixels, darkest first. Shadows would push the subject to white, and lamps would push it to black. */
const METERED_SHARE = { from: 0.5, to: 0.95 };

/** A stop above middle grey, since the brighter half is metered. */
const TARGET_LUMINANCE = 0.36;

/** The exposure in stops, to two decimals, that shows this picture well. Black and empty pixels do not count. */
export function meterExposure(tile: Tile): number {
  const { pixels } = tile;
  const stride = channelCountOf(tile);
  const lit = Float64Array.from({ length: areaOf(tile.rect) }, (_, pixel) => {
    const [r, g, b, alpha] = pixels.subarray(pixel * stride);
    return alpha > 0 ? (0.2126 * r + 0.7152 * g + 0.0722 * b) / alpha : 0;
  })
    .filter((luminance) => luminance > 0)
    .sort();
  if (lit.length === 0) return 0;

  const metered = lit.subarray(Math.floor(lit.length * METERED_SHARE.from), Math.ceil(lit.length * METERED_SHARE.to));
  // In a plain mean, a patch of sunlight would outweigh the room around it.
  const meanRoot = metered.reduce((sum, luminance) => sum + Math.sqrt(luminance), 0) / metered.length;
  return Math.round(100 * log2(TARGET_LUMINANCE / (meanRoot * meanRoot))) / 100;
}
