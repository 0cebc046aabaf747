import { WORD } from "@rayfarm/jit";
import type { Frame } from "@rayfarm/scene/frame";
import { estimateMemory } from "./estimate.js";
import { FrameLoader } from "./frame-loader.js";
import { Globals } from "./globals.js";
import { tracerModule } from "./wavefront/kernel.js";
import { mayGuide, trainFields } from "./integrator/guiding/training.js";
import { type KernelFeatures, keyOf, type Strategy } from "./integrator/features.js";
import { MAX_RESOLUTION } from "./media/majorants.js";
import { GLOBALS_ADDRESS, Heap, MEMORY_LIMIT, OutOfMemory } from "./runtime/heap.js";
import type { Kernel } from "./runtime/job.js";
import { Memo } from "./runtime/memo.js";
import { compileKernel, Pool, type Threads } from "./runtime/pool.js";
import { type LoadedFrame, TileTrace } from "./tile-trace.js";
import { CELL_SIZE, channelsOf, type Rect, type TracedTile, type TraceOptions } from "./tile.js";

/**
 * Traces one frame at a time on the calling thread and `threads - 1` others, which share one copy of the scene.
 * Calls may overlap and are served in order, so a second bucket keeps threads busy as the first one ends.
 * Tracing yields to the event loop every few milliseconds; loading may block it for seconds.
 */
export interface Renderer {
  /** For kernels with a memory of their own, whose jobs take turns with the buckets. */
  readonly threads: Threads;
  /**
   * Makes this the frame that later calls work on. What it shares with the frame before is not built again.
   * Whether it fits does not depend on that frame.
   */
  load(frame: Frame): Promise<void>;
  /** Any rectangle of the picture. Those made of whole cells waste nothing. */
  trace(rect: Rect, options?: TraceOptions): Promise<TracedTile>;
  /** Ends the threads and lets go of the memory. */
  close(): Promise<void>;
}

/** Returns at once; the threads start meanwhile. `strategy` is for checking the estimator. */
export function createRenderer({ threads, strategy = "both" }: { threads: number; strategy?: Strategy }): Renderer {
  return new ThreadedRenderer(threads, strategy);
}

/** Two buckets of the usual size. */
const PIXELS_IN_FLIGHT = 2 * 256 * 256;

interface TracerKernel extends Omit<LoadedFrame, "settings"> {
  memory: { workspaces: number; workspaceSize: number };
}

class ThreadedRenderer implements Renderer {
  readonly #heap = new Heap();
  readonly #pool: Pool;
  #loader: FrameLoader;
  #kernel = new Memo<TracerKernel>(this.#heap);
  #guidedKernel = new Memo<TracerKernel>(this.#heap);
  /** Whether the frame is guided. */
  #fields = new Memo<boolean>(this.#heap);
  #isEmpty = true;
  /** The `most` of the last large frame that was loaded into empty memory. */
  #provenBytes = 0;
  #frame: Promise<LoadedFrame> | undefined;
  /** A frame is not replaced until these have settled. */
  readonly #calls = new Set<Promise<unknown>>();

  constructor(
    threads: number,
    readonly strategy: Strategy,
  ) {
    this.#pool = new Pool(this.#heap.memory, threads);
    this.#loader = new FrameLoader(this.#heap, this.#pool);
  }

  get threads(): Threads {
    return this.#pool;
  }

  async #track<T>(call: Promise<T>): Promise<T> {
    this.#calls.add(call);
    try {
      return await call;
    } finally {
      this.#calls.delete(call);
    }
  }

  async load(frame: Frame): Promise<void> {
    this.#frame = Promise.allSettled(this.#calls).then(() => this.#load(frame));
    await this.#track(this.#frame);
  }

  /**
   * A frame fits if it fits in empty memory, which is what a worker that starts with it has. What is kept from the
   * frame before can take the room that building a tree needs, or spare that room.
   */
  async #load(frame: Frame): Promise<LoadedFrame> {
    if (!this.#isEmpty) {
      try {
        const loaded = await this.#loadChanges(frame);
        if (this.#bytesInDoubt(frame) <= this.#provenBytes) return loaded;
      } catch (error) {
        if (!(error instanceof OutOfMemory)) throw error;
      }
      this.#heap.clear();
      this.#loader = new FrameLoader(this.#heap, this.#pool);
      [this.#kernel, this.#guidedKernel, this.#fields] = [
        new Memo(this.#heap),
        new Memo(this.#heap),
        new Memo(this.#heap),
      ];
    }
    this.#isEmpty = false;
    const loaded = await this.#loadChanges(frame);
    this.#provenBytes = this.#bytesInDoubt(frame);
    return loaded;
  }

  /** The most that the loaded frame might need in empty memory, or 0 if it is sure to fit there. */
  #bytesInDoubt(frame: Frame): number {
    const most = this.#heap.usedBytes > MEMORY_LIMIT / 4 ? estimateMemory(frame).most : 0;
    return most > MEMORY_LIMIT ? most : 0;
  }

  async #loadChanges(frame: Frame): Promise<LoadedFrame> {
    const features = await this.#loader.load(frame, this.strategy);
    const { settings } = frame;
    const guiding = mayGuide(settings) ? "trial" : undefined;
    let { kernel, sumsBytes } = await this.#useKernel(this.#kernel, { ...features, guiding });
    const bucketPixels = Math.min(settings.width * settings.height, PIXELS_IN_FLIGHT);
    // A frame that leaves no room for its buckets does not fit.
    const sums = 2 * sumsBytes({ samples: 1, hasGuides: settings.denoise });
    const pixelBytes = channelsOf(settings).length * WORD + sums / CELL_SIZE / CELL_SIZE;
    this.#heap.free(this.#heap.allocate(bucketPixels * pixelBytes));
    if (features.media?.varies === true) {
      const layers = Globals.read(this.#heap, GLOBALS_ADDRESS, "mediumCount") * MAX_RESOLUTION;
      await this.#pool.run(kernel, "boundMedia", 0, layers);
    }
    const guidedKernel = async (): Promise<Kernel> =>
      (await this.#useKernel(this.#guidedKernel, { ...features, guiding: "guided" })).kernel;
    const trainer = { pool: this.#pool, settings, trialKernel: kernel, guidedKernel };
    const isGuided = await this.#fields.get(
      [frame],
      async (arena) => guiding !== undefined && trainFields(arena, trainer),
    );
    ({ kernel, sumsBytes } = await this.#useKernel(isGuided ? this.#guidedKernel : this.#kernel, {
      ...features,
      guiding: isGuided ? "guided" : guiding,
    }));
    return { kernel, sumsBytes, settings };
  }

  /** Compiles it unless `memo` has it, and gives the threads its workspaces. */
  async #useKernel(memo: Memo<TracerKernel>, features: KernelFeatures): Promise<TracerKernel> {
    const compiled = await memo.get([keyOf(features)], (arena) => {
      const { module, workspaceSize, sumsBytes } = tracerModule(features);
      const workspaces = arena.allocate(this.#pool.threads * workspaceSize);
      return { kernel: compileKernel(module), sumsBytes, memory: { workspaces, workspaceSize } };
    });
    Globals.write(this.#heap, GLOBALS_ADDRESS, compiled.memory);
    return compiled;
  }

  trace(rect: Rect, options: TraceOptions = {}): Promise<TracedTile> {
    if (this.#frame === undefined) return Promise.reject(new Error("Load a frame before tracing."));
    return this.#track(this.#frame.then((frame) => this.#trace(frame, rect, options)));
  }

  async #trace(frame: LoadedFrame, rect: Rect, options: TraceOptions): Promise<TracedTile> {
    const { settings } = frame;
    const { x, y, width, height } = rect;
    const margins = [x, y, width - 1, height - 1, settings.width - x - width, settings.height - y - height];
    if (!margins.every((margin) => Number.isInteger(margin) && margin >= 0)) {
      throw new RangeError(`${width}x${height} at (${x}, ${y}) is not whole pixels within the picture.`);
    }
    return new TileTrace(this.#heap, this.#pool, frame, rect, options).run();
  }

  close(): Promise<void> {
    return this.#pool.close();
  }
}
