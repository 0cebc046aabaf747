import { channelsOf, type Rect } from "@rayfarm/core/tile";
import { encodePng, pictureOf, rectOf, writeImage, type DisplayTransform, type Picture } from "@rayfarm/image";
import { renderFrame, Tracer, usableThreads } from "@rayfarm/render";
import type { Overrides } from "@rayfarm/scene";
import { checkRegion } from "./region.js";
import { writeAtomically } from "./outputs/atomic.js";
import { formatOf, type SaveOptions } from "./save-options.js";
import { opened, type SceneInput } from "./scene.js";

export interface RenderOptions extends Overrides {
  /** Default: every processor. The calling thread is one of them, and yields to the event loop as it traces. */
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
  /** `R`, `G`, `B` and `A`; then the passes, if the scene has passes or is denoised. */
  channels: readonly string[];
  /** Linear light, premultiplied by alpha. Rows run from the top, and a pixel's channels lie side by side. */
  pixels: Float32Array;
  /** The bytes of a tone-mapped PNG. */
  png(options?: Pick<SaveOptions, "bitDepth">): Promise<Uint8Array>;
  /** Writes a .png or .exr file, atomically, with the bytes that `rayfarm render` would write. */
  save(path: string, options?: SaveOptions): Promise<void>;
}

/** Renders one frame on this machine: by default, the scene's first. */
export async function render(
  scene: SceneInput,
  options: RenderOptions & { frame?: number } = {},
): Promise<RenderedImage> {
  const { frame, ...rest } = options;
  const [image] = await collect(renderEach(scene, (frames) => [frame ?? frames[0]], rest));
  return image;
}

/** Renders frames in turn, by default those that the scene lists. What does not move is built once. */
export function renderFrames(
  scene: SceneInput,
  { frames, ...options }: RenderOptions & { frames?: number[] } = {},
): AsyncGenerator<RenderedImage> {
  return renderEach(scene, (listed) => frames ?? listed, options);
}

async function collect<T>(values: AsyncIterable<T>): Promise<T[]> {
  const all = [];
  for await (const value of values) all.push(value);
  return all;
}

async function* renderEach(
  input: SceneInput,
  choose: (listed: number[]) => number[],
  { threads = usableThreads(), region, signal, onProgress, ...overrides }: RenderOptions,
): AsyncGenerator<RenderedImage> {
  signal?.throwIfAborted();
  if (!Number.isInteger(threads) || threads < 1) throw new RangeError(`threads is ${threads}; the least is 1.`);
  const tracer = new Tracer({ threads });
  try {
    const scene = await opened(input, overrides);
    if (region) checkRegion(region, scene.render, scene.files[0].name);
    const display = { ...scene.output, exposure: await tracer.exposure(scene, { signal }) };
    const frames = choose(scene.frames);
    for (const [index, frame] of frames.entries()) {
      const report = (share: number): void => onProgress?.((index + share) / frames.length);
      yield await imageOf(
        frame,
        await renderFrame(tracer, scene, frame, { region, signal, onProgress: report }),
        display,
      );
    }
  } finally {
    await tracer.close();
  }
}

async function imageOf(frame: number, traced: Picture, display: DisplayTransform): Promise<RenderedImage> {
  const { settings, region } = traced;
  const tile = await traced.read(region ?? rectOf(settings));
  const picture = pictureOf({ settings, region }, tile);
  return {
    frame,
    width: tile.rect.width,
    height: tile.rect.height,
    channels: channelsOf(settings),
    pixels: tile.pixels,
    png: (options) => encodePng(picture, display, options?.bitDepth),
    async save(path, options = {}) {
      const format = { ...formatOf(path, options), display };
      await writeAtomically(path, (partial) => writeImage(partial, picture, format));
    },
  };
}
