import type { Frame } from "@rayfarm/scene/frame";
import type { Rect, Tile } from "./tile.js";

export interface TraceOptions {
  /** Frees the threads within a few milliseconds, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called with the number of the rectangle's pixels that were finished since the last call. */
  onProgress?: (pixels: number) => void;
}

/**
 * Traces one frame at a time on the calling thread and `threads - 1` others, which share one copy of the scene.
 * Calls may overlap and are served in order, so a second bucket keeps threads busy as the first one ends.
 * Tracing yields to the event loop every few milliseconds; loading may block it for seconds.
 */
export interface Renderer {
  /** Makes this the frame that later calls work on. What it shares with the frame before is not built again. */
  load(frame: Frame): Promise<void>;
  /** Any rectangle of the picture. Those made of whole cells waste nothing. */
  trace(rect: Rect, options?: TraceOptions): Promise<Tile>;
  /**
   * Needs no loaded frame. `noisy` has the pass channels, and covers `rect` and `DENOISE_MARGIN` around it as far as
   * the picture goes. The result has the same channels, with the colour denoised.
   */
  denoise(noisy: Tile, rect: Rect, options?: TraceOptions): Promise<Tile>;
  /** Ends the threads and lets go of the memory. */
  close(): Promise<void>;
}

/** Returns at once; the threads start meanwhile. */
export function createRenderer(options: { threads: number }): Renderer {
  throw new Error(`The tracer is not written yet (${options.threads} threads were asked for).`);
}

/** About how many bytes a renderer needs for this frame. Past `MEMORY_LIMIT`, `load` refuses it. */
export function estimateMemory(frame: Frame): number {
  throw new Error(`The tracer is not written yet (${frame.instances.length} instances).`);
}

/** What 32-bit WebAssembly can address. */
export const MEMORY_LIMIT = 2 ** 32;
