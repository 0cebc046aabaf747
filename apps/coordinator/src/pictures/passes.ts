// How a pass is shown on a screen. EXR files hold its true values.
import { channelGroupsOf, type Tile } from "@rayfarm/core/tile";
import type { RenderSettings } from "@rayfarm/scene";
import { linearToSrgb } from "@rayfarm/scene/math";

/** The ends of a pass's scale. */
export type Range = [least: number, most: number];

/** Gives red, green and blue from 0 to 1. */
type FalseColor = (values: Float32Array, range: Range) => number[];

const grey = (level: number): number[] => [level, level, level];

/** Fibonacci hashing sets neighbouring ids far apart. */
const colorOfId = (id: number): number[] =>
  [8, 16, 24].map((shift) => (id === 0 ? 0 : 0.2 + ((Math.imul(id, 0x9e3779b1) >>> shift) & 255) / 320));

const bitsOf = (value: number): number => new Int32Array(Float32Array.of(value).buffer)[0];

/** Grey is 0, and half the way to black or white is `scale`. */
const signed = (value: number, scale: number): number => 0.5 + (0.5 * value) / (scale + Math.abs(value));

/** Blender's depth of the background. */
const FAR_DEPTH = 1e10;

/** Passes that are shown as another is. Blender's start with the name of their view layer. */
const ALIASES: [RegExp, string][] = [
  [/(^|\.)Crypto(Object|Material|Asset)00$/, "matte"],
  [/^backward$|\.Vector$/, "motion"],
  [/\.(Denoising )?Depth$/, "depth"],
  [/\.(Denoising )?Normal$/, "normal"],
  [/\.Position$/, "position"],
  [/\.Mist$/, "alpha"],
  [/\.(Index(OB|MA)|(Object|Material) Index)$/, "id"],
  [/\.(UV|Denoising Albedo|(Diff|Gloss|Trans)Col|\w+ Color)$/, "albedo"],
];

export const kindOfPass = (pass = ""): string => ALIASES.find(([pattern]) => pattern.test(pass))?.[1] ?? pass;

/** Passes that are not listed hold light, and are shown as the picture is. */
const FALSE_COLORS: Record<string, FalseColor | undefined> = {
  alpha: ([alpha]) => grey(alpha),
  albedo: (rgb) => [0, 1, 2].map((c) => linearToSrgb(rgb[c])),
  normal: (xyz) => [0, 1, 2].map((c) => 0.5 + 0.5 * xyz[c]),
  // Logarithmic, since a floor runs to the horizon. Near is white, and only empty space is black.
  depth: ([depth], [near, far]) =>
    grey(depth > 0 && depth < FAR_DEPTH ? 1 - (0.9 * Math.log(depth / near)) / Math.log(far / near) : 0),
  id: ([id]) => colorOfId(id),
  matte: ([id, coverage]) => colorOfId(bitsOf(id)).map((level) => level * coverage),
  motion: ([x, y]) => [signed(x, 8), signed(y, 8), 0.5],
  position: (xyz) => [0, 1, 2].map((c) => signed(xyz[c], 2)),
  samples: ([samples], [, most]) => grey(samples / most),
};

/** The passes that a job's EXR files hold, by their layers' names, each with its places among a tile's channels. */
export function passesOf(render: RenderSettings): Map<string, number[]> {
  const passes = new Map<string, number[]>();
  let index = 0;
  for (const group of channelGroupsOf(render)) {
    for (const [place, name] of group.names.entries()) {
      const layer = name === "A" ? "alpha" : name.slice(0, Math.max(0, name.lastIndexOf(".")));
      // A matte is shown by its first rank.
      const isShown = group.matte === undefined || place < 2;
      if (layer && isShown && (group.isStored?.(render) ?? true))
        passes.set(layer, [...(passes.get(layer) ?? []), index]);
      index++;
    }
  }
  return passes;
}

/** Makes the function that turns a tile of four channels into opaque 8-bit RGBA. None for a pass that holds light. */
export function falseColorOf(pass: string, range: Range): ((tile: Tile) => Uint8Array) | undefined {
  const colorOf = FALSE_COLORS[kindOfPass(pass)];
  if (!colorOf) return undefined;
  return ({ pixels }) => {
    const rgba = new Uint8ClampedArray(pixels.length).fill(255);
    for (let at = 0; at < pixels.length; at += 4) {
      const color = colorOf(pixels.subarray(at, at + 4), range);
      for (let c = 0; c < 3; c++) rgba[at + c] = 255 * color[c];
    }
    return new Uint8Array(rgba.buffer);
  };
}

/** A range moves in steps of this many to a doubling, so that a page seldom has to paint a frame again. */
const RANGE_STEPS = 8;

/** Widens a range to hold the depths in a tile of four channels. */
export function widenDepthRange([near, far]: Range, { pixels }: Tile): Range {
  const stepOf = (depth: number): number => Math.floor(RANGE_STEPS * Math.log2(depth));
  for (let at = 0; at < pixels.length; at += 4) {
    const depth = pixels[at] < FAR_DEPTH ? pixels[at] : 0;
    if (depth > 0 && depth < near) near = 2 ** (stepOf(depth) / RANGE_STEPS);
    if (depth > 0 && depth >= far) far = 2 ** ((stepOf(depth) + 1) / RANGE_STEPS);
  }
  return [near, far];
}
