// How much of a farm's disk a job takes. This file loads no tracer.
import { channelGroupsOf, type Rect } from "@rayfarm/core/tile";
import { areaOf } from "@rayfarm/image";
import type { RenderSettings } from "@rayfarm/scene";
import { channelCountAfter, frameSteps } from "./steps.js";

const FLOAT_BYTES = 4;

/** What is left of noisy floats after an EXR's compression. Clean or empty pictures take less. */
const COMPRESSED_SHARE = 0.85;

/** Finished frames are EXRs. Each worker has a frame under way, whose steps' pixels lie uncompressed. */
export function bytesToRender(
  render: RenderSettings,
  region: Rect | undefined,
  frames: number,
  workers: number,
): number {
  const steps = frameSteps(render, region);
  const stored = channelGroupsOf(render).flatMap((group) => ((group.isStored?.(render) ?? true) ? group.names : []));
  const finished = areaOf(region ?? render) * stored.length * COMPRESSED_SHARE;
  const underWay = steps.reduce((sum, { kind, area }) => sum + areaOf(area) * channelCountAfter(kind, render), 0);
  return Math.round(FLOAT_BYTES * (frames * finished + Math.min(frames, workers + 1) * underWay));
}

function sizeOf(bytes: number): string {
  return bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MiB` : `${(bytes / 2 ** 30).toFixed(1)} GiB`;
}

/** None if the job fits beside what the farm's other unfinished jobs need. */
export function roomWarnings(label: string, bytes: { own: number; others: number; free: number }): string[] {
  if (bytes.own === 0 || bytes.own + bytes.others <= bytes.free) return [];
  const others = bytes.others > 0 ? `, of which other jobs need ${sizeOf(bytes.others)}` : "";
  return [
    `${label} needs about ${sizeOf(bytes.own)} of the farm's disk, which has ${sizeOf(bytes.free)} free${others}. ` +
      "It will wait when the disk is full. Make room with `rayfarm remove JOB`; finished frames can still be downloaded.",
  ];
}
