/** Which pixels' alpha is noise, as in a caught shadow or a blur, and which is exact. */
import type { Rect, Tile } from "@rayfarm/core/tile";
import { channelCountOf } from "@rayfarm/image";

/** An outline is at most this many pixels from both sides of it, under the widest of the pixel filters. */
const REACH = 2;

/** Of the 25 pixels within reach. A corner of a flat area has this many. */
const LEAST_FLAT = 9;

export interface NoisyAlpha {
  /** Around all the noisy pixels. */
  bounds: Rect;
  has(x: number, y: number): boolean;
}

/** Leaves out areas that are wholly clear or opaque, and the outlines between them. Absent: nothing in `rect` is noisy. */
export function findNoisyAlpha(noisy: Tile, rect: Rect): NoisyAlpha | undefined {
  const { pixels, rect: source } = noisy;
  const stride = channelCountOf(noisy);
  const mask = new Uint8Array(rect.width * rect.height);
  const bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  const alphaAt = (x: number, y: number): number => pixels[((y - source.y) * source.width + x - source.x) * stride + 3];
  const [firstX, endX] = [
    Math.max(source.x, rect.x - REACH),
    Math.min(source.x + source.width, rect.x + rect.width + REACH),
  ];
  // How many clear and opaque pixels each column has within reach of the row.
  const [clearIn, opaqueIn] = [0, 1].map(() => new Int32Array(rect.width + 2 * REACH));
  const countRow = (y: number, change: number): void => {
    if (y < source.y || y >= source.y + source.height) return;
    for (let x = firstX; x < endX; x++) {
      const alpha = alphaAt(x, y);
      if (alpha === 0) clearIn[x - rect.x + REACH] += change;
      else if (alpha === 1) opaqueIn[x - rect.x + REACH] += change;
    }
  };

  for (let y = rect.y - REACH; y < rect.y + REACH; y++) countRow(y, 1);
  for (let y = rect.y; y < rect.y + rect.height; y++) {
    countRow(y + REACH, 1);
    for (let x = rect.x; x < rect.x + rect.width; x++) {
      let [clear, opaque] = [0, 0];
      for (let column = x - rect.x; column <= x - rect.x + 2 * REACH; column++) {
        clear += clearIn[column];
        opaque += opaqueIn[column];
      }
      const alpha = alphaAt(x, y);
      if ((clear > 0 && opaque > 0) || (alpha === 0 ? clear : alpha === 1 ? opaque : 0) >= LEAST_FLAT) continue;
      mask[(y - rect.y) * rect.width + x - rect.x] = 1;
      [bounds.left, bounds.right] = [Math.min(bounds.left, x), Math.max(bounds.right, x + 1)];
      [bounds.top, bounds.bottom] = [Math.min(bounds.top, y), y + 1];
    }
    countRow(y - REACH, -1);
  }
  const { left, top, right, bottom } = bounds;
  if (left === Infinity) return undefined;
  return {
    bounds: { x: left, y: top, width: right - left, height: bottom - top },
    has: (x, y) => mask[(y - rect.y) * rect.width + x - rect.x] === 1,
  };
}
