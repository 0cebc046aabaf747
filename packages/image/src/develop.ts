import type { Tile } from "@rayfarm/core/tile";
import type { OutputSettings } from "@rayfarm/scene";
import type { Lut } from "@rayfarm/scene/lut";
import { exp2, linearToSrgb } from "@rayfarm/scene/math";
import { Curve } from "./curve.js";
import { type ColorMap, createCube, createCurves, createShaper } from "./lut.js";
import { areaOf } from "./rects.js";
import { channelCountOf } from "./stitch.js";
import { TONE_MAPS } from "./tone-maps.js";

/** How light becomes a display's pixels: a scene's `output`, with any automatic exposure already metered. */
export interface DisplayTransform extends Pick<OutputSettings, "toneMap" | "transfer" | "background"> {
  /** In stops. */
  exposure: number;
  /** `file` is ruled out so that a scene's `output`, which only names its tables, cannot pass for this. */
  lut?: Lut & { file?: never };
}

/** `lut` holds the tables of the file that `output.lut` names. */
export function displayTransformOf(
  { output, lut }: { output: OutputSettings; lut?: Lut },
  exposure: number,
): DisplayTransform {
  const { toneMap, transfer, background } = output;
  return {
    toneMap,
    transfer,
    exposure,
    ...(background !== undefined && { background }),
    ...(lut && { lut: { ...lut, log2: output.lut?.log2 } }),
  };
}

export interface PixelFormat {
  depth: 8 | 16;
  /** RGBA, not premultiplied, in place of RGB. Without it, the display's background shows through. */
  alpha: boolean;
}

const SRGB_LINEAR_END = 0.0031308;

/** Makes the function that exposes, tone-maps and quantises tiles. */
export function createDeveloper(
  display: DisplayTransform,
  { depth, alpha }: PixelFormat,
): (tile: Tile) => Uint8Array | Uint16Array {
  const gain = exp2(display.exposure);
  const toDisplay = createViewTransform(display);
  const white = (1 << depth) - 1;
  const rgb = new Float64Array(3);
  const behind = alpha ? undefined : backgroundSignalOf(display);

  return (tile) => {
    const { pixels } = tile;
    const stride = channelCountOf(tile);
    const codes = new (depth === 8 ? Uint8Array : Uint16Array)(areaOf(tile.rect) * (alpha ? 4 : 3));
    for (let from = 0, to = 0; from < pixels.length; from += stride) {
      // An edge pixel must get the object's own colour: tone mapping it while dimmed by coverage leaves a fringe.
      const coverage = alpha || behind ? clip(pixels[from + 3]) : 1;
      const scale = coverage > 0 ? gain / coverage : 0;
      for (let c = 0; c < 3; c++) rgb[c] = Math.max(pixels[from + c] * scale, 0);
      toDisplay(rgb);
      // Blending the signal, not the light, gives what a browser shows for the transparent picture on that colour.
      if (behind) for (let c = 0; c < 3; c++) rgb[c] = behind[c] + (clip(rgb[c]) - behind[c]) * coverage;
      for (let c = 0; c < 3; c++) codes[to++] = clip(rgb[c]) * white + 0.5;
      if (alpha) codes[to++] = coverage * white + 0.5;
    }
    return codes;
  };
}

/** Its codes are the file's, whatever the transfer. */
function backgroundSignalOf({ background }: DisplayTransform): number[] | undefined {
  return background === undefined ? undefined : [...Buffer.from(background.slice(1), "hex")].map((code) => code / 255);
}

/** From exposed scene light to the display's signal. A LUT with a shaper takes the place of the tone map and transfer. */
function createViewTransform(display: DisplayTransform): ColorMap {
  const { log2, curves, cube } = display.lut ?? {};
  const toSignal = log2 ? createShaper(log2) : createToneMapper(display);
  if (!curves && !cube) return toSignal;
  const [throughCurves, throughCube] = [curves && createCurves(curves), cube && createCube(cube)];
  return (rgb) => {
    toSignal(rgb);
    throughCurves?.(rgb);
    throughCube?.(rgb);
  };
}

function createToneMapper({ toneMap: name, transfer }: DisplayTransform): ColorMap {
  const toneMap = TONE_MAPS[name]();
  const encode = transfer === "srgb" ? createSrgbEncoder() : clip;
  return (rgb) => {
    toneMap(rgb);
    for (let c = 0; c < 3; c++) rgb[c] = encode(rgb[c]);
  };
}

function clip(value: number): number {
  return value > 0 ? (value < 1 ? value : 1) : 0;
}

function createSrgbEncoder(): (light: number) => number {
  const curve = new Curve(SRGB_LINEAR_END, 1, linearToSrgb);
  return (light) => (light > SRGB_LINEAR_END ? curve.at(light) : 12.92 * clip(light));
}
