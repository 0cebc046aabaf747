import type { Rect, Tile } from "@rayfarm/core/tile";
import { areaOf, intersect } from "./rects.js";

export function channelCountOf(tile: Tile): number {
  return tile.pixels.length / areaOf(tile.rect);
}

/** Where the picture's pixel (x, y) is among the tile's. */
export function pixelIndexOf({ rect }: Tile, x: number, y: number): number {
  return (y - rect.y) * rect.width + x - rect.x;
}

/** Copies the pixels that the two tiles share. If `from` has more channels, its last ones are left out. */
export function paste(from: Tile, into: Tile): void {
  const { x, y, width, height } = intersect(from.rect, into.rect);
  if (width === 0) return;
  const [source, target] = [from.pixels, into.pixels];
  const [stride, channelCount] = [channelCountOf(from), channelCountOf(into)];
  const indexIn = (tile: Tile, row: number): number => pixelIndexOf(tile, x, row);
  for (let row = y; row < y + height; row++) {
    const [start, end] = [indexIn(from, row) * stride, (indexIn(from, row) + width) * stride];
    let to = indexIn(into, row) * channelCount;
    if (stride === channelCount) target.set(source.subarray(start, end), to);
    else
      for (let at = start; at < end; at += stride) for (let c = 0; c < channelCount; c++) target[to++] = source[at + c];
  }
}

/** A new tile with whatever `tiles` hold of `rect`, and zeros elsewhere. With one tile, this is a crop. */
export function stitch(rect: Rect, channelCount: number, tiles: Iterable<Tile> = []): Tile {
  const stitched = { rect, pixels: new Float32Array(areaOf(rect) * channelCount) };
  for (const tile of tiles) paste(tile, stitched);
  return stitched;
}
