import { channelsOf, pictureChannelsOf, type Rect, type Tile } from "@rayfarm/core/tile";
import { areaOf, intersect, paste, pictureOf, planBuckets, stitch, type Picture } from "@rayfarm/image";
import type { Scene } from "@rayfarm/scene";
import { checkPictureFits } from "./memory.js";
import { frameSteps } from "./steps.js";
import type { Tracer } from "./tracer.js";

/** Large enough to occupy a hundred threads. */
const DEFAULT_BUCKET = 256;

/** A larger frame is traced and denoised one such square at a time, so that only its finished pixels are all held. */
const DENOISED_SIDE = 2048;

export interface FrameOptions {
  /** The part of the picture that is wanted. Absent: everything. */
  region?: Rect;
  /** The side of a bucket in pixels. It changes no pixel. */
  bucket?: number;
  /** Set it for a picture that a better one will replace. Denoising then takes the small weights. */
  isPreview?: boolean;
  signal?: AbortSignal;
  /** Called with the share of the frame that is traced, from 0 to 1. Denoising follows. */
  onProgress?: (share: number) => void;
}

const meet = (a: Rect, b: Rect): boolean => areaOf(intersect(a, b)) > 0;

/** Does a frame's steps on this machine. */
export async function renderFrame(
  tracer: Tracer,
  scene: Scene,
  frame: number,
  { region, bucket = DEFAULT_BUCKET, isPreview, signal, onProgress }: FrameOptions = {},
): Promise<Picture> {
  const settings = scene.render;
  checkPictureFits(settings, region);
  const steps = frameSteps(settings, region);
  const [{ area: tracedArea }, { area, inputOf }] = [steps[0], steps[steps.length - 1]];
  const film = stitch(area, pictureChannelsOf(settings).length);

  let tracedPixels = 0;
  const count = (pixels: number): void => onProgress?.((tracedPixels += pixels) / areaOf(tracedArea));

  /** Keeps two buckets in hand, so that threads which finish one go straight on to the next. */
  async function trace(buckets: IterableIterator<Rect>, take: (tile: Tile) => void): Promise<void> {
    const takeBuckets = async (): Promise<void> => {
      for (const rect of buckets) {
        signal?.throwIfAborted();
        take(await tracer.trace(scene, frame, rect, { signal, onProgress: count }));
      }
    };
    await Promise.all([takeBuckets(), takeBuckets()]);
  }

  if (inputOf === undefined) {
    await trace(planBuckets(area, bucket), (tile) => paste(tile, film));
    return pictureOf({ settings, region }, film);
  }

  const squares = [...planBuckets(area, DENOISED_SIDE)].map((rect) => ({ rect, source: inputOf(rect) }));
  let untraced = [...planBuckets(tracedArea, Math.min(bucket, DENOISED_SIDE))];
  let held: Tile[] = [];
  for (const [index, { rect, source }] of squares.entries()) {
    await trace(untraced.filter((other) => meet(other, source)).values(), (tile) => held.push(tile));
    untraced = untraced.filter((other) => !meet(other, source));
    const input = stitch(source, channelsOf(settings).length, held);
    const later = squares.slice(index + 1);
    held = held.filter((tile) => later.some((square) => meet(tile.rect, square.source)));
    paste(await tracer.run(scene, { kind: "denoise", frame, rect }, { input, isPreview, signal }), film);
  }
  return pictureOf({ settings, region }, film);
}
