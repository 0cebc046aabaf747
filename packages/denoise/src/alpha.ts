/** Which pixels' alpha is noise, as in a caught shadow or a blur, and which is exact. */
import type { Rect, Tile } from "@rayfarm/core/tile";
import { areaOf, channelCountOf, intersect } from "@rayfarm/image";

/** An outline is at most this many pixels from both sides of it, under the widest of the pixel filters. */
const REACH = 2;

/**
 * A bit for each kind of pixel. A shadow catcher is `clear` where all its samples were lit, and `black` as well as
 * `opaque` where none was. Next to partial pixels, either is only chance.
 */
const Coverage = { empty: 1, clear: 2, partial: 4, opaque: 8, black: 16 } as const;
const OUTLINE = Coverage.empty | Coverage.opaque;

export interface NoisyAlpha {
  /** Around all the noisy pixels. */
  bounds: Rect;
  has(x: number, y: number): boolean;
}

/** `nearby` has the bits of all the pixels within reach. */
function isNoisy(own: number, nearby: number): boolean {
  const mayVary = (own & (Coverage.clear | Coverage.partial | Coverage.black)) !== 0;
  return mayVary && (nearby & Coverage.partial) !== 0 && (nearby & OUTLINE) !== OUTLINE;
}

/** Leaves out what is empty or opaque, and the outlines between them. Absent: nothing in `rect` is noisy. */
export function findNoisyAlpha(noisy: Tile, rect: Rect): NoisyAlpha | undefined {
  const [width, height] = [rect.width + 2 * REACH, rect.height + 2 * REACH];
  const area = { x: rect.x - REACH, y: rect.y - REACH, width, height };
  const indexOf = (x: number, y: number): number => (y - area.y) * width + x - area.x;
  const own = coverageOf(noisy, area);
  const nearby = dilate(dilate(own, 1), width);
  const has = (x: number, y: number): boolean => isNoisy(own[indexOf(x, y)], nearby[indexOf(x, y)]);

  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let y = rect.y; y < rect.y + rect.height; y++) {
    for (let x = rect.x; x < rect.x + rect.width; x++) {
      if (!has(x, y)) continue;
      left = Math.min(left, x);
      top = Math.min(top, y);
      right = Math.max(right, x + 1);
      bottom = y + 1;
    }
  }
  return left < right ? { bounds: { x: left, y: top, width: right - left, height: bottom - top }, has } : undefined;
}

/** A `Coverage` for each pixel of `area`, and 0 outside the tile. */
function coverageOf(noisy: Tile, area: Rect): Uint8Array {
  const { pixels, rect } = noisy;
  const stride = channelCountOf(noisy);
  const coverage = new Uint8Array(areaOf(area));
  const { x, y: top, width, height } = intersect(area, rect);
  for (let y = top; y < top + height; y++) {
    const first = (y - area.y) * area.width + x - area.x;
    for (let i = 0, at = ((y - rect.y) * rect.width + x - rect.x) * stride; i < width; i++, at += stride) {
      const [alpha, normal] = [pixels[at + 3], at + stride - 3];
      const showsSurface = pixels[normal] !== 0 || pixels[normal + 1] !== 0 || pixels[normal + 2] !== 0;
      if (alpha === 0) coverage[first + i] = showsSurface ? Coverage.clear : Coverage.empty;
      else if (alpha < 1) coverage[first + i] = Coverage.partial;
      else
        coverage[first + i] = Coverage.opaque | (pixels[at] + pixels[at + 1] + pixels[at + 2] > 0 ? 0 : Coverage.black);
    }
  }
  return coverage;
}

/** Gives each entry the bits of those within reach along one axis, on which neighbours lie `step` apart. */
function dilate(bits: Uint8Array, step: number): Uint8Array {
  const dilated = new Uint8Array(bits.length);
  for (let i = REACH * step; i < bits.length - REACH * step; i++) {
    for (let offset = -REACH; offset <= REACH; offset++) dilated[i] |= bits[i + offset * step];
  }
  return dilated;
}
