import {
  createRenderer,
  type Rect,
  type Renderer,
  type Sums,
  type Tile,
  type TracedTile,
  type TraceOptions,
} from "@rayfarm/core";
import type { Denoiser } from "@rayfarm/denoise";
import { meterExposure, rectOf } from "@rayfarm/image";
import { contentHash, frameHash, type Frame, type Scene } from "@rayfarm/scene";
import { exp2 } from "@rayfarm/scene/math";
import { BUILD } from "./build.js";
import { statedExposure, type Bucket } from "./steps.js";
import type { SumsStore } from "./sums/cache.js";
import { withSettings } from "./with-settings.js";

/** Light is metered on a render whose longer side and sample count are these, whatever was asked for. */
const METERING = { side: 64, samples: 16 };

const MOST_WRITES = 16;

export interface RunOptions extends TraceOptions {
  /** Covers the step's `inputOf(rect)`. */
  input?: Tile;
  /** Denoises with the small weights. */
  isPreview?: boolean;
}

export interface TracerOptions {
  threads: number;
  /** Wraps the loading of each frame, without the wait for earlier buckets. */
  aroundLoad?: (load: () => Promise<void>) => Promise<void>;
  /** Where every trace looks for sums to go on from, and leaves its own. */
  sums?: SumsStore;
}

const keys = new WeakMap<Frame, string>();

/** A frame's identity: the same key means the same samples, however many are taken and whatever is made of them. */
export function frameKey(frame: Frame): string {
  const key = keys.get(frame) ?? contentHash([BUILD, frameHash(frame)]);
  keys.set(frame, key);
  return key;
}

/**
 * This machine's threads, lent to one frame of one scene at a time. A frame is loaded when a call first names it.
 * Calls may overlap and are served in order; those for one frame share the threads.
 */
export class Tracer {
  readonly #renderer: Renderer;
  readonly #aroundLoad: NonNullable<TracerOptions["aroundLoad"]>;
  readonly #sums?: SumsStore;
  readonly #writes = new Set<Promise<void>>();
  readonly #tracing = new Set<Promise<unknown>>();
  /** What the newest call asked for. `loaded` settles once the renderer has it. */
  #latest?: { scene: Scene; frame: number; loaded: Promise<Frame> };
  #denoiser?: Promise<Denoiser>;
  /** Of the frame that was denoised last. */
  #metered?: { scene: Scene; frame: number; scale: Promise<number> };

  /** Returns at once; the threads start meanwhile, so make it before opening a scene. */
  constructor({ aroundLoad = (load) => load(), sums, ...options }: TracerOptions) {
    this.#aroundLoad = aroundLoad;
    this.#sums = sums;
    this.#renderer = createRenderer(options);
  }

  /** `trace` does this itself; it is for a caller that times the two apart. */
  load(scene: Scene, frame: number): Promise<Frame> {
    if (this.#latest?.scene === scene && this.#latest.frame === frame) return this.#latest.loaded;
    const latest = (this.#latest = { scene, frame, loaded: this.#loadWhenIdle(scene, frame) });
    latest.loaded.catch(() => {
      // The cause may pass, as a lack of memory does, so the next call tries again.
      if (this.#latest === latest) this.#latest = undefined;
    });
    return latest.loaded;
  }

  /** The noisy pixels of `rect`, with the channels of `channelsOf(scene.render)`. */
  trace(scene: Scene, frame: number, rect: Rect, options?: TraceOptions): Promise<TracedTile> {
    const tile = this.load(scene, frame).then((loaded) => this.#continue(loaded, rect, options));
    const forget = (): boolean => this.#tracing.delete(tile);
    this.#tracing.add(tile);
    tile.then(forget, forget);
    return tile;
  }

  /** Does one bucket of a frame's step. */
  async run(
    scene: Scene,
    bucket: Bucket,
    { input, isPreview, ...options }: RunOptions = {},
  ): Promise<Tile & Partial<TracedTile>> {
    const { kind, frame, rect } = bucket;
    if (kind === "trace") return this.trace(scene, frame, rect, options);
    if (!input) throw new Error("Denoising needs the traced pixels.");
    this.#denoiser ??= import("@rayfarm/denoise").then(({ Denoiser }) => new Denoiser(this.#renderer.threads));
    const [denoiser, scale] = await Promise.all([this.#denoiser, this.#scaleOf(scene, frame)]);
    const weights = isPreview ? "small" : "standard";
    const { width, height, transparent } = scene.render;
    return denoiser.denoise(input, rect, { picture: { width, height }, transparent, scale, weights }, options);
  }

  /** The scene's exposure in stops: the one that it states, or for `auto` the one metered on its first frame. */
  async exposure(scene: Scene, { signal }: { signal?: AbortSignal } = {}): Promise<number> {
    const stated = statedExposure(scene.output);
    if (stated !== null) return stated;
    const small = meteringScene(withSettings(scene, { noise: undefined, transparent: false }));
    return meterExposure(await this.trace(small, scene.firstFrame, rectOf(small.render), { signal }));
  }

  /** Ends the threads and lets go of the memory. */
  async close(): Promise<void> {
    await Promise.all([this.#renderer.close(), this.settle()]);
  }

  /** Resolves once the sums so far are kept. */
  async settle(): Promise<void> {
    await Promise.all(this.#writes);
  }

  async #continue(frame: Frame, rect: Rect, options?: TraceOptions): Promise<TracedTile> {
    const store = this.#sums;
    if (store === undefined) return this.#renderer.trace(rect, options);
    const key = frameKey(frame);
    // Sums must not pile up in memory before a slow disk.
    if (this.#writes.size > MOST_WRITES) await this.settle();
    const from = await store.read(key, rect, frame.settings.samples);
    const onSums = (sums: Sums): void => {
      const writing = store.write(key, sums).then(() => void this.#writes.delete(writing));
      this.#writes.add(writing);
    };
    return this.#renderer.trace(rect, { ...options, from, onSums });
  }

  /**
   * The denoiser's exposure, as a factor. It is metered on the whole frame, so every region and bucket gets the same.
   * The small picture keeps all the settings that decide a kernel, so nothing is compiled for it.
   */
  #scaleOf(scene: Scene, frame: number): Promise<number> {
    if (this.#metered?.scene === scene && this.#metered.frame === frame) return this.#metered.scale;
    const small = meteringScene(scene);
    const scale = this.trace(small, frame, rectOf(small.render)).then((tile) => exp2(meterExposure(tile)));
    const metered = (this.#metered = { scene, frame, scale });
    scale.catch(() => {
      if (this.#metered === metered) this.#metered = undefined;
    });
    return scale;
  }

  async #loadWhenIdle(scene: Scene, number: number): Promise<Frame> {
    await Promise.allSettled(this.#tracing);
    let frame!: Frame;
    await this.#aroundLoad(async () => this.#renderer.load((frame = await scene.frame(number))));
    return frame;
  }
}

function meteringScene(scene: Scene): Scene {
  const { width, height } = scene.render;
  const scale = METERING.side / Math.max(width, height);
  return withSettings(scene, {
    width: Math.max(1, Math.round(width * scale)),
    height: Math.max(1, Math.round(height * scale)),
    samples: METERING.samples,
    seed: 0,
  });
}
