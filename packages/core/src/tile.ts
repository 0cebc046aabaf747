import type { RenderSettings } from "@rayfarm/scene/frame";

/** The side of the fixed squares, from the picture's top left, in which work is shared out and stored. */
export const CELL_SIZE = 8;

/** How many pixels on each side of a rectangle its denoising reads. A whole number of cells. */
export const DENOISE_MARGIN = 32;

/** Pixels, from the picture's top left. */
export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A rectangle's pixels from the top row down, each with the channels of `channelsOf` side by side. */
export interface Tile {
  rect: Rect;
  pixels: Float32Array;
}

/** Linear, and premultiplied by alpha. */
const COLOR_CHANNELS = ["R", "G", "B", "A"] as const;

const PASS_CHANNELS = [
  "albedo.R",
  "albedo.G",
  "albedo.B",
  /** In world space. */
  "normal.X",
  "normal.Y",
  "normal.Z",
  /** Along the camera's axis; 0 where nothing is hit. Depth and id are those of a pixel's first sample. */
  "depth.Z",
  /** 0 where nothing is hit. */
  "id.V",
  "samples.V",
  /** Of the pixel's mean luminance. It guides the denoiser. */
  "variance.V",
] as const;

export type Channel = (typeof COLOR_CHANNELS)[number] | (typeof PASS_CHANNELS)[number];

export function channelsOf(settings: Pick<RenderSettings, "passes" | "denoise">): readonly Channel[] {
  return settings.passes || settings.denoise ? [...COLOR_CHANNELS, ...PASS_CHANNELS] : COLOR_CHANNELS;
}
