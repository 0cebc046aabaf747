/**
 * Which pixels of each layer a part of the picture depends on, to the last bit. Winograd's tiles lie on a grid from the
 * picture's top left, so whatever holds these pixels gets the bytes that the whole frame would. This file loads no kernel.
 */
import type { Rect } from "@rayfarm/core/tile";
import type { Size } from "@rayfarm/image";
import { COARSEST_PIXEL, FEATURES, type Layer, LAYERS, OUTPUT } from "./unet.js";

/** The side of the tiles that a convolution is computed in. */
export const TILE = 4;

/** The pixels between the nodes of the grid that lost light is given back on. It too starts at the top left. */
export const GAIN_GRID = 64;

/** Columns or rows, from `start` up to but without `end`. */
export interface Span {
  start: number;
  end: number;
}

export const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;
const roundDown = (value: number, unit: number): number => Math.floor(value / unit) * unit;

export const scaled = ({ start, end }: Span, factor: number): Span => ({
  start: Math.floor(start * factor),
  end: Math.ceil(end * factor),
});

/** What a layer must convolve to give `result`. */
export const convolvedFor = (layer: Layer, result: Span): Span => scaled(result, layer.pooled ? 2 : 1);

export const tilesOver = (span: Span): Span => scaled(span, 1 / TILE);

/** All four pixels inside a tile take part in the rounding of each result; the two outside only in their neighbour's. */
function readBy({ start, end }: Span): Span {
  return { start: Math.min(start - 1, roundDown(start, TILE)), end: Math.max(end + 1, roundUp(end, TILE)) };
}

/** The span of every result, and of the features, that `wanted` needs along an axis of `length` pixels. */
export function spansFor(wanted: Span, length: number): Record<string, Span> {
  const spans: Record<string, Span> = { [OUTPUT]: wanted };
  const include = (name: string, level: number, { start, end }: Span): void => {
    const limit = name === FEATURES ? length : roundUp(length, COARSEST_PIXEL) >> level;
    const known = spans[name] ?? { start, end };
    spans[name] = { start: Math.max(0, Math.min(start, known.start)), end: Math.min(limit, Math.max(end, known.end)) };
  };
  for (const layer of LAYERS.toReversed()) {
    const read = readBy(convolvedFor(layer, spans[layer.name]));
    include(layer.input, layer.level, read);
    if (layer.upsampled !== undefined) include(layer.upsampled, layer.level + 1, scaled(read, 1 / 2));
  }
  return spans;
}

/** What the network must denoise to tell the gains within `rect`: the grid's squares that it touches, and those around them. */
export function balancedArea({ x, y, width, height }: Rect, picture: Size): Rect {
  const [left, top] = [x, y].map((start) => Math.max(0, roundDown(start, GAIN_GRID) - GAIN_GRID));
  const right = Math.min(picture.width, roundUp(x + width, GAIN_GRID) + GAIN_GRID);
  const bottom = Math.min(picture.height, roundUp(y + height, GAIN_GRID) + GAIN_GRID);
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** The noisy pixels that denoising `rect` reads: 172 more on each side if it lies on multiples of 64, else up to 235. */
export function denoiseSource(rect: Rect, picture: Size): Rect {
  const { x, y, width, height } = balancedArea(rect, picture);
  const columns = spansFor({ start: x, end: x + width }, picture.width)[FEATURES];
  const rows = spansFor({ start: y, end: y + height }, picture.height)[FEATURES];
  return { x: columns.start, y: rows.start, width: columns.end - columns.start, height: rows.end - rows.start };
}
