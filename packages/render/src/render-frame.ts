import { channelsOf, type Rect, type Tile } from "@rayfarm/core/tile";
import { areaOf, paste, pictureOf, planBuckets, stitch, type Picture } from "@rayfarm/image";
import type { Scene } from "@rayfarm/scene";
import { checkPictureFits } from "./memory.js";
import { frameSteps, type FrameStep } from "./steps.js";
import type { Tracer } from "./tracer.js";

/** Large enough to occupy a hundred threads. */
const DEFAULT_BUCKET = 256;

export interface FrameOptions {
  /** The part of the picture that is wanted. Absent: everything. */
  region?: Rect;
  /** The side of a bucket in pixels. It changes no pixel. */
  bucket?: number;
  signal?: AbortSignal;
  /** Called with the share of the frame that is traced, from 0 to 1. Denoising follows. */
  onProgress?: (share: number) => void;
}

/** Does a frame's steps on this machine. */
export async function renderFrame(
  tracer: Tracer,
  scene: Scene,
  frame: number,
  { region, bucket = DEFAULT_BUCKET, signal, onProgress }: FrameOptions = {},
): Promise<Picture> {
  const settings = scene.render;
  checkPictureFits(settings, region);
  const channelCount = channelsOf(settings).length;

  /** Keeps two buckets in hand, so that threads which finish one go straight on to the next. */
  async function runStep({ kind, area, bucketSide = 0, inputOf }: FrameStep, before: Tile[]): Promise<Tile> {
    const film = stitch(area, channelCount);
    const buckets = planBuckets(area, Math.max(bucket, bucketSide));
    let donePixels = 0;
    const count = (pixels: number): void => onProgress?.((donePixels += pixels) / areaOf(area));
    const takeBuckets = async (): Promise<void> => {
      for (const rect of buckets) {
        signal?.throwIfAborted();
        const input = inputOf && stitch(inputOf(rect), channelCount, before);
        const options = { input, signal, onProgress: kind === "trace" ? count : undefined };
        paste(await tracer.run(scene, { kind, frame, rect }, options), film);
      }
    };
    await Promise.all([takeBuckets(), takeBuckets()]);
    return film;
  }

  const [first, ...later] = frameSteps(settings, region);
  let film = await runStep(first, []);
  for (const step of later) film = await runStep(step, [film]);
  return pictureOf({ settings, region }, film);
}
