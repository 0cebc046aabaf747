import type { Rect, Tile } from "@rayfarm/core/tile";
import { areaOf, intersect } from "./rects.js";

export function channelCountOf(tile: Tile): number {
  return tile.pixels.length / areaOf(tile.rect);
}

/** Copies the pixels that the two tiles share. They have the same channels. */
export function paste(from: Tile, into: Tile): void {
  const { x, y, width, height } = intersect(from.rect, into.rect);
  if (width === 0) return;
  const channelCount = channelCountOf(from);
  const offsetIn = ({ rect }: Tile, row: number): number => ((row - rect.y) * rect.width + x - rect.x) * channelCount;
  for (let row = y; row < y + height; row++) {
    const start = offsetIn(from, row);
    into.pixels.set(from.pixels.subarray(start, start + width * channelCount), offsetIn(into, row));
  }
}

/** A new tile with whatever `tiles` hold of `rect`, and zeros elsewhere. With one tile, this is a crop. */
export function stitch(rect: Rect, channelCount: number, tiles: Iterable<Tile> = []): Tile {
  const stitched = { rect, pixels: new Float32Array(areaOf(rect) * channelCount) };
  for (const tile of tiles) paste(tile, stitched);
  return stitched;
}
