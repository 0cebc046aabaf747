import { createRenderer, type Rect, type Renderer, type Tile, type TraceOptions } from "@rayfarm/core";
import { meterExposure, rectOf } from "@rayfarm/image";
import type { Frame, RenderSettings, Scene } from "@rayfarm/scene";

/** Automatic exposure is metered on a render whose longer side and sample count are these, whatever was asked for. */
const METERING = { side: 64, samples: 16 };

/** Stands for frame 1 at the metering size. */
const METERING_FRAME = "metering";

type FrameKey = number | typeof METERING_FRAME;

/**
 * This machine's threads, lent to one frame of one scene at a time. A frame is loaded when a call first names it.
 * Calls may overlap and are served in order; those for one frame share the threads.
 */
export class Tracer {
  readonly #renderer: Renderer;
  readonly #tracing = new Set<Promise<unknown>>();
  /** What the newest call asked for. `loaded` settles once the renderer has it. */
  #latest?: { scene: Scene; frame: FrameKey; loaded: Promise<void> };

  /** Returns at once; the threads start meanwhile, so make it before opening a scene. */
  constructor(options: { threads: number }) {
    this.#renderer = createRenderer(options);
  }

  /** The noisy pixels of `rect`, with the channels of `channelsOf(scene.render)`. */
  trace(scene: Scene, frame: number, rect: Rect, options?: TraceOptions): Promise<Tile> {
    return this.#trace(scene, frame, rect, options);
  }

  /** `noisy` covers `denoiseSource(rect, picture)`. Needs no scene. */
  denoise(noisy: Tile, rect: Rect, options?: TraceOptions): Promise<Tile> {
    return this.#renderer.denoise(noisy, rect, options);
  }

  /** The scene's exposure in stops: the one that it states, or for `auto` the one metered on its first frame. */
  async exposure(scene: Scene, { signal }: { signal?: AbortSignal } = {}): Promise<number> {
    if (scene.output.exposure !== "auto") return scene.output.exposure;
    const picture = rectOf(meteringSettings(scene.render));
    return meterExposure(await this.#trace(scene, METERING_FRAME, picture, { signal }));
  }

  /** Ends the threads and lets go of the memory. */
  close(): Promise<void> {
    return this.#renderer.close();
  }

  #trace(scene: Scene, frame: FrameKey, rect: Rect, options: TraceOptions = {}): Promise<Tile> {
    if (this.#latest?.scene !== scene || this.#latest.frame !== frame) {
      this.#latest = { scene, frame, loaded: this.#loadWhenIdle(scene, frame) };
    }
    const latest = this.#latest;
    const tile = latest.loaded.then(
      () => this.#renderer.trace(rect, options),
      (error: unknown) => {
        // The cause may pass, as a lack of memory does, so the next call tries again.
        if (this.#latest === latest) this.#latest = undefined;
        throw error;
      },
    );
    const forget = (): boolean => this.#tracing.delete(tile);
    this.#tracing.add(tile);
    tile.then(forget, forget);
    return tile;
  }

  async #loadWhenIdle(scene: Scene, frame: FrameKey): Promise<void> {
    await Promise.allSettled(this.#tracing);
    await this.#renderer.load(await (frame === METERING_FRAME ? meteringFrame(scene) : scene.frame(frame)));
  }
}

async function meteringFrame(scene: Scene): Promise<Frame> {
  return { ...(await scene.frame(1)), settings: meteringSettings(scene.render) };
}

function meteringSettings(settings: RenderSettings): RenderSettings {
  const scale = METERING.side / Math.max(settings.width, settings.height);
  return {
    ...settings,
    width: Math.max(1, Math.round(settings.width * scale)),
    height: Math.max(1, Math.round(settings.height * scale)),
    samples: METERING.samples,
    seed: 0,
    noise: undefined,
    transparent: false,
  };
}
