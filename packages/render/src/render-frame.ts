import { channelsOf, type Rect, type Tile } from "@rayfarm/core/tile";
import {
  areaOf,
  cellsAround,
  denoiseSource,
  paste,
  pictureOf,
  planBuckets,
  rectOf,
  stitch,
  tracedArea,
  type Picture,
} from "@rayfarm/image";
import type { Scene } from "@rayfarm/scene";
import { checkPictureFits } from "./memory.js";
import type { Tracer } from "./tracer.js";

/** Large enough to occupy a hundred threads, and to make the denoiser's margins a small share of its work. */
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

/** Traces a frame on this machine, and denoises it if the scene asks for that. */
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
  async function fill(area: Rect, side: number, renderBucket: (rect: Rect) => Promise<Tile>): Promise<Tile> {
    const film = stitch(area, channelCount);
    const buckets = planBuckets(area, side);
    const takeBuckets = async (): Promise<void> => {
      for (const rect of buckets) {
        signal?.throwIfAborted();
        paste(await renderBucket(rect), film);
      }
    };
    await Promise.all([takeBuckets(), takeBuckets()]);
    return film;
  }

  const area = tracedArea(settings, region);
  let tracedPixels = 0;
  const count = (pixels: number): void => onProgress?.((tracedPixels += pixels) / areaOf(area));
  const noisy = await fill(area, bucket, (rect) => tracer.trace(scene, frame, rect, { signal, onProgress: count }));

  const denoiseBucket = (rect: Rect): Promise<Tile> =>
    tracer.denoise(stitch(denoiseSource(rect, settings), channelCount, [noisy]), rect, { signal });
  const film = settings.denoise
    ? await fill(cellsAround(region ?? rectOf(settings), settings), Math.max(bucket, DEFAULT_BUCKET), denoiseBucket)
    : noisy;

  return pictureOf({ settings, region }, film);
}
