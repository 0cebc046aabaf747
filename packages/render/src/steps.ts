// What must be done to get a picture, in order: open, meter, then for each frame trace and denoise. `renderFrame`
// walks these steps on one machine, and the coordinator cuts them into tasks. This file loads no tracer.
import type { Rect } from "@rayfarm/core/tile";
import { areaOf, cellsAround, denoiseSource, intersect, rectOf, tracedArea } from "@rayfarm/image";
import type { OutputSettings, RenderSettings } from "@rayfarm/scene";
import { SceneError } from "@rayfarm/scene/error";

/** Large enough that the margin which each one reads is a small share of it. */
const DENOISE_BUCKET = 256;

/** The part of a frame's progress that denoising stands for. */
const DENOISE_SHARE = 0.1;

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

/** The last one's pixels are the picture. */
export function frameSteps(settings: RenderSettings, region?: Rect): FrameStep[] {
  const shown = shownArea(settings, region);
  const trace: FrameStep = { kind: "trace", area: tracedArea(settings, shown), share: 1 };
  if (!settings.denoise) return [trace];
  return [
    { ...trace, share: 1 - DENOISE_SHARE },
    {
      kind: "denoise",
      area: cellsAround(shown, settings),
      share: DENOISE_SHARE,
      bucketSide: DENOISE_BUCKET,
      inputOf: (rect) => denoiseSource(rect, settings),
    },
  ];
}
