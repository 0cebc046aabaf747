import { channelsOf, pictureChannelsOf, type Rect, type Tile } from "@rayfarm/core/tile";
import {
  areaOf,
  contentMetadataOf,
  intersect,
  paste,
  pictureOf,
  planBuckets,
  stitch,
  type Picture,
} from "@rayfarm/image";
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
  /** The same for denoising. */
  onDenoised?: (share: number) => void;
  /** Called with the camera samples that a bucket took, without those that were kept from before. */
  onSamples?: (samples: number) => void;
}

const meet = (a: Rect, b: Rect): boolean => areaOf(intersect(a, b)) > 0;

/** In the order of the golden ratio's multiples, so that the first few cost what the average one does. */
function scattered<Item>(items: Item[]): Item[] {
  const rank = (index: number): number => (index * 0.618_033_988_75) % 1;
  return [...items.keys()].sort((a, b) => rank(a) - rank(b)).map((index) => items[index]);
}

/** Does a frame's steps on this machine. */
export async function renderFrame(
  tracer: Tracer,
  scene: Scene,
  frame: number,
  { region, bucket = DEFAULT_BUCKET, isPreview, signal, onProgress, onDenoised, onSamples }: FrameOptions = {},
): Promise<Picture> {
  const settings = scene.render;
  checkPictureFits(settings, region);
  const steps = frameSteps(settings, region);
  const [{ area: tracedArea }, { area, inputOf }] = [steps[0], steps[steps.length - 1]];
  const film = stitch(area, pictureChannelsOf(settings).length);

  const finished = async (): Promise<Picture> => {
    const metadata = { frame, fps: scene.fps, content: contentMetadataOf(await scene.frame(frame)) };
    return pictureOf({ settings, region, metadata }, film);
  };

  let tracedPixels = 0;
  const count = (pixels: number): void => onProgress?.((tracedPixels += pixels) / areaOf(tracedArea));

  /** Keeps two buckets in hand, so that threads which finish one go straight on to the next. */
  async function trace(rects: Iterable<Rect>, take: (tile: Tile) => void): Promise<void> {
    const buckets = scattered([...rects]).values();
    const takeBuckets = async (): Promise<void> => {
      for (const rect of buckets) {
        signal?.throwIfAborted();
        const tile = await tracer.trace(scene, frame, rect, { signal, onProgress: count });
        onSamples?.(tile.samplesTraced);
        take(tile);
      }
    };
    await Promise.all([takeBuckets(), takeBuckets()]);
    await tracer.settle();
  }

  if (inputOf === undefined) {
    await trace(planBuckets(area, bucket), (tile) => paste(tile, film));
    return finished();
  }

  const squares = [...planBuckets(area, DENOISED_SIDE)].map((rect) => ({ rect, source: inputOf(rect) }));
  let untraced = [...planBuckets(tracedArea, Math.min(bucket, DENOISED_SIDE))];
  let denoisedPixels = 0;
  const countDenoised = (pixels: number): void => onDenoised?.((denoisedPixels += pixels) / areaOf(area));
  let held: Tile[] = [];
  for (const [index, { rect, source }] of squares.entries()) {
    await trace(
      untraced.filter((other) => meet(other, source)),
      (tile) => held.push(tile),
    );
    untraced = untraced.filter((other) => !meet(other, source));
    const input = stitch(source, channelsOf(settings).length, held);
    const later = squares.slice(index + 1);
    held = held.filter((tile) => later.some((square) => meet(tile.rect, square.source)));
    paste(
      await tracer.run(
        scene,
        { kind: "denoise", frame, rect },
        { input, isPreview, signal, onProgress: countDenoised },
      ),
      film,
    );
  }
  return finished();
}
