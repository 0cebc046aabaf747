/** The pixels whose traced colour is better than the network's. */
import type { Tile } from "@rayfarm/core/tile";
import { channelCountOf, pixelIndexOf } from "@rayfarm/image";
import { GUIDE_CHANNELS } from "./network.js";
import { BRIGHTEST } from "./transfer.js";

/**
 * The network errs on a logarithmic scale, and can double a lamp of a few pixels, which may be most of a picture's light.
 * Such a pixel is `least` or more after scaling, which shows as white, and has one within `reach` that is `contrast` times darker.
 */
const HIGHLIGHT = { least: 8, reach: 2, contrast: 4 };

/** A pixel that the network dims by more than this is a firefly. */
const FIREFLY_RATIO = 2;

/** Gives the test for the pixel at (x, y), whose brightest channel the network has made `denoised`. */
export function staysAsTracedIn(noisy: Tile, scale: number): (x: number, y: number, denoised: number) => boolean {
  const { pixels, rect } = noisy;
  const stride = channelCountOf(noisy);
  const indexOf = (x: number, y: number): number => pixelIndexOf(noisy, x, y) * stride;
  const brightestAt = (at: number): number => Math.max(pixels[at], pixels[at + 1], pixels[at + 2]);

  function hasNeighbourBelow(x: number, y: number, limit: number): boolean {
    const { reach } = HIGHLIGHT;
    const [right, bottom] = [
      Math.min(x + reach + 1, rect.x + rect.width),
      Math.min(y + reach + 1, rect.y + rect.height),
    ];
    for (let row = Math.max(y - reach, rect.y); row < bottom; row++) {
      for (let column = Math.max(x - reach, rect.x); column < right; column++) {
        if (brightestAt(indexOf(column, row)) < limit) return true;
      }
    }
    return false;
  }

  function isExactBackground(at: number): boolean {
    for (let guide = stride - GUIDE_CHANNELS; guide < stride; guide++) if (pixels[at + guide] !== 0) return false;
    return true;
  }

  return (x, y, denoised) => {
    const at = indexOf(x, y);
    const traced = brightestAt(at);
    const isEmpty = traced === 0 && pixels[at + 3] === 0;
    if (isEmpty || isExactBackground(at) || traced * scale > BRIGHTEST) return true;
    const isBright = Math.min(traced, denoised) * scale > HIGHLIGHT.least && denoised * FIREFLY_RATIO > traced;
    return isBright && hasNeighbourBelow(x, y, traced / HIGHLIGHT.contrast);
  };
}
