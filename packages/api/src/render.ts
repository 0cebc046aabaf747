import { resolve } from "node:path";
import { pictureChannelsOf, type Rect } from "@rayfarm/core/tile";
import type { Overrides } from "@rayfarm/scene";
import { writeAtomically } from "./outputs/atomic.js";
import { openIn, packScene } from "./packed-scene.js";
import type { Answer, ListedFrames } from "./process/messages.js";
import { callOnce, Session } from "./process/session.js";
import { formatOf } from "./save-format.js";
import type { SaveOptions } from "./save-options.js";
import type { SceneInput } from "./scene-input.js";
import type { ViewChoice, ViewLists } from "./views.js";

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
  /** Writes a .png, .exr, .jpg or .webp file, atomically, with the bytes that `rayfarm render` would write. */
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
  const [image] = await collect(renderListed(scene, frame === undefined ? "current" : [frame], rest));
  return image;
}

/** Renders frames in turn, by default those that the scene lists. What does not move is built once. */
export function renderFrames(
  scene: SceneInput,
  { frames, ...options }: RenderOptions & { frames?: number[] } = {},
): AsyncGenerator<RenderedImage> {
  return renderListed(scene, frames ?? "all", options);
}

/** Renders one frame of each variant, from each view and each camera. The scene is loaded once. */
export function renderViews(
  scene: SceneInput,
  { views, cameras, variants, frame, ...options }: RenderOptions & ViewLists & { frame?: number } = {},
): AsyncGenerator<RenderedImage & ViewChoice> {
  return renderEach(options, async (session, { view, camera, variant, ...overrides }) => {
    const lists = { views: listOf(views, view), cameras: listOf(cameras, camera), variants: listOf(variants, variant) };
    const still = overrides.still ?? (frame === undefined || undefined);
    const { request, blobs } = await packScene(scene, { ...overrides, still });
    const listing = { ...request, frames: frame === undefined ? undefined : [frame], lists, threads: options.threads };
    return (await session.call("listViews", listing, { blobs })).result.map((choice) => async () => {
      const listed = (await session.call("openView", choice)).result;
      return { frame: frame ?? stillFrameOf(listed), ...choice };
    });
  });
}

const listOf = (several: readonly string[] | undefined, one: string | undefined): string[] =>
  [one ?? [], several ?? []].flat();

const stillFrameOf = ({ stillFrame, frames }: ListedFrames): number => stillFrame ?? frames[0];

async function collect<T>(values: AsyncIterable<T>): Promise<T[]> {
  const all = [];
  for await (const value of values) all.push(value);
  return all;
}

function renderListed(
  scene: SceneInput,
  wanted: number[] | "all" | "current",
  options: RenderOptions,
): AsyncGenerator<RenderedImage> {
  return renderEach(options, async (session, overrides) => {
    const listed = await openIn(session, scene, { overrides, frames: wanted, threads: options.threads });
    const frames = wanted === "all" ? listed.frames : wanted === "current" ? [stillFrameOf(listed)] : wanted;
    return frames.map((frame) => async () => ({ frame }));
  });
}

/** `plan` gives a function for each picture, which makes the session ready for it and says which it is. */
function renderEach<Picture extends { frame: number }>(
  { threads, region, signal, onProgress, ...overrides }: RenderOptions,
  plan: (session: Session, overrides: Overrides) => Promise<(() => Promise<Picture>)[]>,
): AsyncGenerator<RenderedImage & Picture> {
  const session = new Session(signal);
  async function* images(): AsyncGenerator<RenderedImage & Picture> {
    if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1)) {
      throw new RangeError(`threads is ${threads}; the least is 1.`);
    }
    try {
      const steps = await plan(session, overrides);
      for (const [index, prepare] of steps.entries()) {
        const picture = await prepare();
        const report = (share: number): void => onProgress?.((index + share) / steps.length);
        const traced = await session.call("trace", { frame: picture.frame, region }, { onProgress: report });
        // Saving the last picture can then use the same process.
        if (index === steps.length - 1) session.close();
        yield { ...imageOf(picture.frame, traced), ...picture };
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
