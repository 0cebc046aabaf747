import { hasEnded, thumbnailPath, type FrameList, type Job } from "@rayfarm/protocol/client";
import { Pause, Play, Radio } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useThumbnailRevision } from "../farm/use-revision.js";
import { Button, IconButton } from "../parts/basics.js";
import { Thumbnail } from "../parts/thumbnail.js";
import { useKeys } from "../parts/use-keys.js";
import { useSize } from "../parts/use-size.js";

/** In CSS pixels, with the gap. */
const CELL_WIDTH = 96;
const THUMBNAIL_SIZE = 176;

interface StripProps {
  job: Job;
  frames: FrameList;
  frame: number;
  isPlaying: boolean;
  isFollowing: boolean;
  onPlay: () => void;
  /** With no frame: follow the render. */
  onChoose: (frame?: number) => void;
}

export function FrameStrip(props: StripProps): JSX.Element {
  const { job, frames, frame, isPlaying, isFollowing, onPlay, onChoose } = props;
  const { all } = frames;
  const index = all.indexOf(frame);
  const canPlay = frames.done.length > 1;
  const toggle = (): void => (isPlaying ? onChoose(frame) : onPlay());
  const step = (by: number) => (): void => onChoose(all.at((index + by) % all.length));
  useKeys({ k: canPlay ? toggle : undefined, ",": step(-1), ".": step(1) });
  return (
    <section class="strip" aria-label="Frames">
      <div class="transport">
        <IconButton
          icon={isPlaying ? Pause : Play}
          label={isPlaying ? "Stop playing" : "Play"}
          disabled={!canPlay}
          onClick={toggle}
        />
        <span class="frame-number">Frame {frame}</span>
        <input
          type="range"
          aria-label="Frame"
          aria-valuetext={String(frame)}
          max={all.length - 1}
          value={index}
          onInput={({ currentTarget }) => onChoose(all[currentTarget.valueAsNumber])}
        />
        {!hasEnded(job.state) && (
          <Button icon={Radio} label="Follow" disabled={isFollowing} onClick={() => onChoose()} />
        )}
      </div>
      <Cells {...props} index={index} />
    </section>
  );
}

/** Only the cells in view exist, so a job may have any number of frames. */
function Cells({ job, frames, frame, index, onChoose }: StripProps & { index: number }): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const { width } = useSize(scroller);
  const [first, setFirst] = useState(0);
  const done = useMemo(() => new Set(frames.done), [frames]);
  const failed = new Set(job.failedFrames);
  const revision = useThumbnailRevision(job);

  useLayoutEffect(() => {
    const element = scroller.current;
    const left = index * CELL_WIDTH;
    if (element && width > 0 && (left < element.scrollLeft || left + CELL_WIDTH > element.scrollLeft + width)) {
      element.scrollLeft = left - (width - CELL_WIDTH) / 2;
    }
  }, [index, width]);

  return (
    <div
      ref={scroller}
      class="cells"
      tabIndex={-1}
      onScroll={({ currentTarget }) => setFirst(Math.max(0, Math.floor(currentTarget.scrollLeft / CELL_WIDTH)))}
    >
      <div style={{ width: `${frames.all.length * CELL_WIDTH}px` }}>
        {frames.all.slice(first, first + Math.ceil(width / CELL_WIDTH) + 1).map((number, offset) => (
          <button
            key={number}
            type="button"
            tabIndex={-1}
            aria-label={`Frame ${number}`}
            data-failed={failed.has(number)}
            aria-current={number === frame}
            style={{ left: `${(first + offset) * CELL_WIDTH}px` }}
            onClick={() => onChoose(number)}
          >
            {done.has(number) ? (
              <FinishedFrame job={job} frame={number} />
            ) : (
              !failed.has(number) &&
              (number === job.coverFrame || frames.started.includes(number)) && (
                <Thumbnail src={thumbnailPath(job.id, { size: THUMBNAIL_SIZE, frame: number, revision })} />
              )
            )}
            <span>
              {number}
              {failed.has(number) && " failed"}
            </span>
          </button>
        ))}
      </div>
    </div>
  );
}

/** Its picture no longer changes, whatever the job's revision does. */
function FinishedFrame({ job: { id, revision }, frame }: { job: Job; frame: number }): JSX.Element {
  return <Thumbnail src={useMemo(() => thumbnailPath(id, { size: THUMBNAIL_SIZE, frame, revision }), [])} />;
}
