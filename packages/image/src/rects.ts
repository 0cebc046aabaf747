import { CELL_SIZE, type Rect } from "@rayfarm/core/tile";

export interface Size {
  width: number;
  height: number;
}

/** The whole of a picture. */
export function rectOf({ width, height }: Size): Rect {
  return { x: 0, y: 0, width, height };
}

/** In pixels. */
export function areaOf({ width, height }: Size): number {
  return width * height;
}

/** Has no area if the two do not meet. */
export function intersect(a: Rect, b: Rect): Rect {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  return {
    x,
    y,
    width: Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x),
    height: Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y),
  };
}

/** The cells that `rect` touches, as far as the picture goes. */
export function cellsAround(rect: Rect, picture: Size): Rect {
  const x = rect.x - (rect.x % CELL_SIZE);
  const y = rect.y - (rect.y % CELL_SIZE);
  const width = roundUpToCells(rect.x + rect.width) - x;
  const height = roundUpToCells(rect.y + rect.height) - y;
  return intersect({ x, y, width, height }, rectOf(picture));
}

/**
 * Cuts `area` into squares, row by row from the top. `side` is rounded up to whole cells, so the buckets of an area
 * that starts on a cell are made of whole cells.
 */
export function* planBuckets(area: Rect, side: number): Generator<Rect> {
  const step = roundUpToCells(side);
  for (let y = area.y; y < area.y + area.height; y += step) {
    for (let x = area.x; x < area.x + area.width; x += step) {
      yield intersect({ x, y, width: step, height: step }, area);
    }
  }
}

function roundUpToCells(pixels: number): number {
  return Math.ceil(pixels / CELL_SIZE) * CELL_SIZE;
}
