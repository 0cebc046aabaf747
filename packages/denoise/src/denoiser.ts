import type { Threads } from "@rayfarm/core/runtime";
import type { Rect, Tile } from "@rayfarm/core/tile";
import { areaOf, channelCountOf, intersect, type Size, stitch } from "@rayfarm/image";
import { findNoisyAlpha } from "./alpha.js";
import { staysAsTracedIn } from "./as-traced.js";
import { type Block, NATIVE_BLOCK } from "./convolution.js";
import { denoiseSource } from "./footprint.js";
import { GUIDE_CHANNELS, Network } from "./network.js";
import type { WeightsName } from "./weights.js";

/** All that the result depends on, besides the pixels. It is the same for every part of a frame. */
export interface DenoiseSettings {
  picture: Size;
  weights: WeightsName;
  /** Brings the frame's typical light to about middle grey. */
  scale: number;
  /** Whether alpha can be other than 1. */
  transparent: boolean;
}

export interface DenoiseOptions {
  signal?: AbortSignal;
  /** Called with the number of pixels whose colour was finished since the last call. */
  onProgress?: (pixels: number) => void;
}

/** Denoises on a renderer's threads. Calls may overlap. */
export class Denoiser {
  readonly #network: Network;

  constructor(threads: Threads, block: Block = NATIVE_BLOCK) {
    this.#network = new Network(threads, block);
  }

  /**
   * `noisy` covers `denoiseSource(rect, picture)`. Its channels start with R, G, B and A, and end with the six guides.
   * The result has the same ones, less the guides. Guides that are all zero mark a background with no noise.
   */
  async denoise(noisy: Tile, rect: Rect, settings: DenoiseSettings, options: DenoiseOptions = {}): Promise<Tile> {
    const { picture, weights, scale } = settings;
    const { signal, onProgress } = options;
    const needed = denoiseSource(rect, picture);
    const stride = channelCountOf(noisy);
    if (areaOf(intersect(needed, noisy.rect)) < areaOf(needed) || stride < 4 + GUIDE_CHANNELS) {
      throw new RangeError("Denoising needs the guides, and the pixels around the rectangle.");
    }
    const resultStride = stride - GUIDE_CHANNELS;
    const result = stitch(rect, resultStride);
    const [traced, finished] = [noisy.pixels, result.pixels];
    const indexIn = ({ rect }: Tile, x: number, y: number): number => (y - rect.y) * rect.width + x - rect.x;

    const staysAsTraced = staysAsTracedIn(noisy, scale);
    const source = { noisy, picture, signal };
    await this.#network.infer(rect, {
      ...source,
      weights,
      scale,
      isAlpha: false,
      onRow(x, y, clean) {
        let [from, to] = [indexIn(noisy, x, y) * stride, indexIn(result, x, y) * resultStride];
        for (let i = 0; i < clean.length; i += 4, from += stride, to += resultStride) {
          const isKept = staysAsTraced(x + i / 4, y, Math.max(clean[i], clean[i + 1], clean[i + 2]));
          for (let c = 0; c < resultStride; c++) finished[to + c] = c < 3 && !isKept ? clean[i + c] : traced[from + c];
        }
        onProgress?.(clean.length / 4);
      },
    });

    const noisyAlpha = settings.transparent ? findNoisyAlpha(noisy, rect) : undefined;
    if (noisyAlpha === undefined) return result;
    await this.#network.infer(noisyAlpha.bounds, {
      ...source,
      weights: "small",
      scale: 1,
      isAlpha: true,
      onRow(x, y, clean) {
        for (let i = 0; i < clean.length; i += 4, x++) {
          const grey = (clean[i] + clean[i + 1] + clean[i + 2]) / 3;
          if (noisyAlpha.has(x, y)) finished[indexIn(result, x, y) * resultStride + 3] = Math.min(1, grey);
        }
      },
    });
    return result;
  }
}
