import type { Threads } from "@rayfarm/core/runtime";
import type { Rect, Tile } from "@rayfarm/core/tile";
import { areaOf, channelCountOf, intersect, pixelIndexOf, type Size, stitch } from "@rayfarm/image";
import { findNoisyAlpha } from "./alpha.js";
import { staysAsTracedIn } from "./as-traced.js";
import { type Block, NATIVE_BLOCK } from "./convolution.js";
import { balancedArea, denoiseSource } from "./footprint.js";
import { restoreLostLight } from "./lost-light.js";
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
    const { picture } = settings;
    const needed = denoiseSource(rect, picture);
    const stride = channelCountOf(noisy);
    if (areaOf(intersect(needed, noisy.rect)) < areaOf(needed) || stride < 4 + GUIDE_CHANNELS) {
      throw new RangeError("Denoising needs the guides, and the pixels around the rectangle.");
    }
    const result = await this.#denoiseColor(noisy, rect, settings, options);
    const noisyAlpha = settings.transparent ? findNoisyAlpha(noisy, rect) : undefined;
    if (noisyAlpha === undefined) return result;
    await this.#network.infer(noisyAlpha.bounds, {
      noisy,
      picture,
      signal: options.signal,
      weights: "small",
      scale: 1,
      isAlpha: true,
      onRow(x, y, clean) {
        for (let i = 0; i < clean.length; i += 4, x++) {
          const grey = (clean[i] + clean[i + 1] + clean[i + 2]) / 3;
          if (noisyAlpha.has(x, y))
            result.pixels[pixelIndexOf(result, x, y) * (stride - GUIDE_CHANNELS) + 3] = Math.min(1, grey);
        }
      },
    });
    return result;
  }

  async #denoiseColor(
    noisy: Tile,
    rect: Rect,
    { picture, weights, scale }: DenoiseSettings,
    { signal, onProgress }: DenoiseOptions,
  ): Promise<Tile> {
    const stride = channelCountOf(noisy);
    const resultStride = stride - GUIDE_CHANNELS;
    const area = balancedArea(rect, picture);
    const result = stitch(area, resultStride);
    const [traced, finished, kept] = [noisy.pixels, result.pixels, new Uint8Array(areaOf(area))];
    const staysAsTraced = staysAsTracedIn(noisy, scale);
    await this.#network.infer(area, {
      noisy,
      picture,
      signal,
      weights,
      scale,
      isAlpha: false,
      onRow(x, y, clean) {
        const first = pixelIndexOf(result, x, y);
        let [from, to] = [pixelIndexOf(noisy, x, y) * stride, first * resultStride];
        for (let i = 0; i < clean.length; i += 4, from += stride, to += resultStride) {
          const isKept = staysAsTraced(x + i / 4, y, Math.max(clean[i], clean[i + 1], clean[i + 2]));
          if (isKept) kept[first + i / 4] = 1;
          for (let c = 0; c < resultStride; c++) finished[to + c] = c < 3 && !isKept ? clean[i + c] : traced[from + c];
        }
        onProgress?.(areaOf(intersect({ x, y, width: clean.length / 4, height: 1 }, rect)));
      },
    });
    restoreLostLight(noisy, result, kept, scale);
    return areaOf(area) === areaOf(rect) ? result : stitch(rect, resultStride, [result]);
  }
}
