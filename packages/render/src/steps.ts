// What must be done to get a picture, in order: open, meter, then for each frame trace and denoise. `renderFrame`
// walks these steps on one machine, and the coordinator cuts them into tasks. This file loads no tracer.
import { channelsOf, pictureChannelsOf, type Rect } from "@rayfarm/core/tile";
import { denoiseSource } from "@rayfarm/denoise/footprint";
import { areaOf, cellsAround, intersect, rectOf } from "@rayfarm/image";
import type { OutputSettings, RenderSettings } from "@rayfarm/scene";
import { SceneError } from "@rayfarm/scene/error";
import { formatFrames } from "@rayfarm/scene/settings";

/** The margin around one adds a tenth to its cost, and up to a third in a large frame. The rows of 1080p fit in one, and those of 4K in two. */
const DENOISE_BUCKET = 1088;

/** The part of a frame's progress that denoising stands for. */
const DENOISE_SHARE = 0.1;

/** What denoising costs one thread, until it has been timed. */
export const GUESSED_DENOISE_MS_PER_PIXEL = 0.0035;

/** An animation goes on past a bad frame, but is given up if this many have failed and none has succeeded. */
export const MOST_FAILURES_AT_START = 24;

/** Why an animation is incomplete, from the reason for each frame that failed. */
export function whyFramesFailed(reasons: ReadonlyMap<number, string>): string {
  const frames = [...reasons.keys()].sort((a, b) => a - b);
  const list = formatFrames(frames).replace(/(?<=^.{60,}?),.*/, " and more");
  const which = frames.length === 1 ? `Frame ${list} failed` : `Frames ${list} failed. Frame ${frames[0]}`;
  return `${which}: ${reasons.get(frames[0])}`;
}

/** A pass over a frame. Its buckets may run anywhere and in any order, once the step before is complete. */
export interface FrameStep {
  kind: "trace" | "denoise";
  /** The pixels that it makes, in whole cells. */
  area: Rect;
  /** Of the frame's progress. A frame's shares add up to 1. */
  share: number;
  /** The bucket side that suits it. Absent: any, so buckets can be sized by their cost. */
  bucketSide?: number;
  /** The pixels of the step before that a bucket reads. */
  inputOf?: (rect: Rect) => Rect;
}

export interface Bucket {
  kind: FrameStep["kind"];
  frame: number;
  rect: Rect;
}

/** Opening: the part of the picture that is shown. */
export function shownArea(settings: RenderSettings, region: Rect = rectOf(settings)): Rect {
  if (areaOf(intersect(region, rectOf(settings))) === areaOf(region)) return region;
  throw new SceneError(`The region reaches outside the picture, which is ${settings.width}x${settings.height}.`);
}

/** Metering: the exposure in stops, or null if it must be metered. That is done once for all frames. */
export function statedExposure({ exposure }: Pick<OutputSettings, "exposure">): number | null {
  return exposure === "auto" ? null : exposure;
}

/** How many numbers a step's pixels have. */
export function channelCountAfter(kind: FrameStep["kind"], settings: RenderSettings): number {
  return (kind === "trace" ? channelsOf : pictureChannelsOf)(settings).length;
}

/** The last one's pixels are the picture. */
export function frameSteps(settings: RenderSettings, region?: Rect): FrameStep[] {
  const area = cellsAround(shownArea(settings, region), settings);
  const trace: FrameStep = { kind: "trace", area, share: 1 };
  if (!settings.denoise) return [trace];
  return [
    { ...trace, area: cellsAround(denoiseSource(area, settings), settings), share: 1 - DENOISE_SHARE },
    {
      kind: "denoise",
      area,
      share: DENOISE_SHARE,
      bucketSide: DENOISE_BUCKET,
      inputOf: (rect) => denoiseSource(rect, settings),
    },
  ];
}
