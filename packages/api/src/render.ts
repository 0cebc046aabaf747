import { resolve } from "node:path";
import { pictureChannelsOf, type Rect } from "@rayfarm/core/tile";
import type { Overrides } from "@rayfarm/scene";
import { writeAtomically } from "./outputs/atomic.js";
import { openIn } from "./packed-scene.js";
import type { Answer } from "./process/messages.js";
import { callOnce, Session } from "./process/session.js";
import { formatOf, type SaveOptions } from "./save-options.js";
import type { SceneInput } from "./scene-input.js";

export interface RenderOptions extends Overrides {
  /** Default: every processor. */
  threads?: number;
  /** Renders only this crop. */
  region?: Rect;
  /** Stops the render, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called with the share of the work that is traced, from 0 to 1. */
  onProgress?: (share: number) => void;
}

export interface RenderedImage {
  frame: number;
  width: number;
  height: number;
  /** `R`, `G`, `B` and `A`; then the passes, if the scene has them. */
  channels: readonly string[];
  /** Linear light, premultiplied by alpha. Rows run from the top, and a pixel's channels lie side by side. */
  pixels: Float32Array;
  /** One line each: what was wrong with the scene, and why the picture is empty or black if it is. */
  warnings: string[];
  /** The camera samples that were traced for it, without those that an earlier render had left in the cache. */
  samplesTraced: number;
  /** The bytes of a tone-mapped PNG. */
  png(options?: Pick<SaveOptions, "bitDepth">): Promise<Uint8Array>;
  /** Writes a .png or .exr file, atomically, with the bytes that `rayfarm render` would write. */
  save(path: string, options?: SaveOptions): Promise<void>;
}

/** Frees the process of a `renderFrames` that was dropped half way. */
const abandoned = new FinalizationRegistry<Session>((session) => session.close());

/** Renders one frame on this machine: by default, the scene's first. */
export async function render(
  scene: SceneInput,
  options: RenderOptions & { frame?: number } = {},
): Promise<RenderedImage> {
  const { frame, ...rest } = options;
  const [image] = await collect(renderEach(scene, frame === undefined ? "current" : [frame], rest));
  return image;
}

/** Renders frames in turn, by default those that the scene lists. What does not move is built once. */
export function renderFrames(
  scene: SceneInput,
  { frames, ...options }: RenderOptions & { frames?: number[] } = {},
): AsyncGenerator<RenderedImage> {
  return renderEach(scene, frames ?? "all", options);
}

async function collect<T>(values: AsyncIterable<T>): Promise<T[]> {
  const all = [];
  for await (const value of values) all.push(value);
  return all;
}

function renderEach(
  scene: SceneInput,
  wanted: number[] | "all" | "current",
  { threads, region, signal, onProgress, ...overrides }: RenderOptions,
): AsyncGenerator<RenderedImage> {
  const session = new Session(signal);
  async function* images(): AsyncGenerator<RenderedImage> {
    if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1)) {
      throw new RangeError(`threads is ${threads}; the least is 1.`);
    }
    try {
      const listed = await openIn(session, scene, { overrides, frames: wanted, threads });
      const frames =
        wanted === "all" ? listed.frames : wanted === "current" ? [listed.stillFrame ?? listed.frames[0]] : wanted;
      for (const [index, frame] of frames.entries()) {
        const report = (share: number): void => onProgress?.((index + share) / frames.length);
        const traced = await session.call("trace", { frame, region }, { onProgress: report });
        // Saving the last frame can then use the same process.
        if (index === frames.length - 1) session.close();
        yield imageOf(frame, traced);
      }
    } finally {
      session.close();
    }
  }
  const generator = images();
  abandoned.register(generator, session);
  return generator;
}

function imageOf(frame: number, { result, blobs }: Required<Answer<"trace">>): RenderedImage {
  const { warnings, samplesTraced, ...traced } = result;
  return {
    frame,
    width: traced.rect.width,
    height: traced.rect.height,
    channels: pictureChannelsOf(traced.shape.settings),
    pixels: new Float32Array(blobs[0].buffer),
    warnings,
    samplesTraced,
    async png({ bitDepth: depth = 8 } = {}) {
      const [png] = (await callOnce("encode", { ...traced, format: { type: "png", depth } }, { blobs })).blobs;
      return Buffer.from(png.buffer);
    },
    async save(path, options = {}) {
      const format = formatOf(path, options);
      await writeAtomically(resolve(path), async (partial) => {
        await callOnce("encode", { ...traced, format, path: partial }, { blobs });
      });
    },
  };
}
