import type { Tile } from "@rayfarm/core/tile";
import type { OutputSettings } from "@rayfarm/scene";
import { exp2, linearToSrgb } from "@rayfarm/scene/math";
import { Curve } from "./curve.js";
import { areaOf } from "./rects.js";
import { channelCountOf } from "./stitch.js";
import { TONE_MAPS } from "./tone-maps.js";

/** How light becomes a display's pixels: a scene's `output`, with any automatic exposure already metered. */
export interface DisplayTransform extends OutputSettings {
  /** In stops. */
  exposure: number;
}

export interface PixelFormat {
  depth: 8 | 16;
  /** RGBA, not premultiplied, in place of RGB. */
  alpha: boolean;
}

const SRGB_LINEAR_END = 0.0031308;

/** Makes the function that exposes, tone-maps and quantises tiles. */
export function createDeveloper(
  display: DisplayTransform,
  { depth, alpha }: PixelFormat,
): (tile: Tile) => Uint8Array | Uint16Array {
  const gain = exp2(display.exposure);
  const toneMap = TONE_MAPS[display.toneMap]();
  const encode = display.transfer === "srgb" ? createSrgbEncoder() : clip;
  const white = (1 << depth) - 1;
  const rgb = new Float64Array(3);

  return (tile) => {
    const { pixels } = tile;
    const stride = channelCountOf(tile);
    const codes = new (depth === 8 ? Uint8Array : Uint16Array)(areaOf(tile.rect) * (alpha ? 4 : 3));
    for (let from = 0, to = 0; from < pixels.length; from += stride) {
      // An edge pixel must get the object's own colour: tone mapping it while dimmed by coverage leaves a fringe.
      const coverage = alpha ? clip(pixels[from + 3]) : 1;
      const scale = coverage > 0 ? gain / coverage : 0;
      for (let c = 0; c < 3; c++) rgb[c] = Math.max(pixels[from + c] * scale, 0);
      toneMap(rgb);
      for (let c = 0; c < 3; c++) codes[to++] = encode(rgb[c]) * white + 0.5;
      if (alpha) codes[to++] = coverage * white + 0.5;
    }
    return codes;
  };
}

function clip(value: number): number {
  return value > 0 ? (value < 1 ? value : 1) : 0;
}

function createSrgbEncoder(): (light: number) => number {
  const curve = new Curve(SRGB_LINEAR_END, 1, linearToSrgb);
  return (light) => (light > SRGB_LINEAR_END ? curve.at(light) : 12.92 * clip(light));
}
