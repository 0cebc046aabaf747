import { thumbnailPath, type Job, type Rect } from "@rayfarm/protocol/client";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useThumbnailRevision } from "../farm/use-revision.js";
import { CARD_PICTURE, Thumbnail } from "../parts/thumbnail.js";
import { outline } from "./overlays.js";
import type { Bucket } from "./use-live-frame.js";

interface UnderlayProps {
  job: Job;
  frame: number;
  area: Rect;
  /** CSS pixels for each of the picture's. */
  scale: number;
  /** Those that are on the canvas. They must not overlap. */
  buckets: Bucket[];
}

/** The frame's own thumbnail, with its coarse preview, where no bucket has come yet. Give it the frame as its key. */
export function Underlay({ job, frame, area, scale, buckets }: UnderlayProps): JSX.Element {
  const revision = useThumbnailRevision(job);
  const src = thumbnailPath(job.id, { size: CARD_PICTURE, revision, frame: job.frameCount > 1 ? frame : undefined });
  // It would show through transparent pixels, so the buckets are cut out of it.
  const clipPath = useMemo(() => {
    if (!job.settings?.render.transparent) return undefined;
    const scaled = ({ x, y, width, height }: Rect): string =>
      outline({ x: (x - area.x) * scale, y: (y - area.y) * scale, width: width * scale, height: height * scale });
    return `path(evenodd, "${[area, ...buckets.map(({ rect }) => rect)].map(scaled).join("")}")`;
  }, [buckets, scale]);
  return (
    <div class="underlay" style={{ clipPath }}>
      <Thumbnail src={src} />
    </div>
  );
}
