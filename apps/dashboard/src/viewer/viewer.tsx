import "./viewer.css";
import { thumbnailPath, type Job, type JobSettings, type Rect } from "@rayfarm/protocol/client";
import { Minus, Plus, Scan } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useThumbnailRevision } from "../farm/use-revision.js";
import { label } from "../format.js";
import { Choices, IconButton } from "../parts/basics.js";
import { CARD_PICTURE, Thumbnail } from "../parts/thumbnail.js";
import { useKeys } from "../parts/use-keys.js";
import { queryChoice, setQuery } from "../route.js";
import { costOverlay, describeBucket, outline, OVERLAYS, workerOverlay } from "./overlays.js";
import { useLiveFrame } from "./use-live-frame.js";
import { useZoom, type Zoom } from "./use-zoom.js";

/** The largest canvas that phones allow. */
const MOST_CANVAS_PIXELS = 4096 * 4096;
const MOST_CANVAS_SIDE = 16_384;
const ZOOM_STEP = Math.SQRT2;
const PAN_PIXELS = 80;

/** Past this many screen pixels to one of the picture, they are shown as squares. */
const SQUARE_PIXELS_SCALE = 3;

interface ViewerProps {
  job: Job;
  settings: JobSettings;
  frame: number;
  /** The finished frames. */
  done: number[];
  /** During playback, the frame's picture. */
  still?: HTMLImageElement;
}

export function Viewer({ job, settings: { area, render }, frame, done, still }: ViewerProps): JSX.Element {
  const viewport = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const zoom = useZoom(viewport, area);
  const step = useStep(area, zoom.scale);
  const live = useLiveFrame(canvas, job, area, still || zoom.scale === 0 ? undefined : frame, step);

  useLayoutEffect(() => {
    if (!still || !canvas.current) return;
    Object.assign(canvas.current, { width: still.width, height: still.height });
    canvas.current.getContext("2d")?.drawImage(still, 0, 0);
  }, [still]);

  const mode = queryChoice("overlay", OVERLAYS);
  const traced = useMemo(() => live.buckets.filter(({ kind }) => kind === "trace"), [live.buckets]);
  const overlay = useMemo(
    () => (mode && traced.length > 0 ? (mode === "cost" ? costOverlay : workerOverlay)(traced) : undefined),
    [mode, traced],
  );
  const [pointedAt, setPointedAt] = useState<string>();
  const point = ({ clientX, clientY }: PointerEvent): void => {
    if (!overlay || !canvas.current) return;
    const { left, top } = canvas.current.getBoundingClientRect();
    const [x, y] = [area.x + (clientX - left) / zoom.scale, area.y + (clientY - top) / zoom.scale];
    const bucket = traced.find(({ rect: r }) => x >= r.x && x < r.x + r.width && y >= r.y && y < r.y + r.height);
    setPointedAt(bucket && describeBucket(bucket));
  };

  const arrows = (event: KeyboardEvent): void => {
    const [x, y] = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key] ?? [];
    if (x === undefined || zoom.isFitted) return;
    event.preventDefault();
    zoom.pan(x * PAN_PIXELS, y * PAN_PIXELS);
  };

  const running = live.running.map(({ rect }) => outline(rect)).join("");
  return (
    <div class="viewer" style={{ "--aspect": area.width / area.height }}>
      <Toolbar zoom={zoom} />
      <div
        ref={viewport}
        class="viewport"
        role="img"
        aria-label={`Frame ${frame} of ${job.name}`}
        tabIndex={0}
        data-fitted={zoom.isFitted}
        onKeyDown={arrows}
        onPointerDown={point}
        onPointerMove={point}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointedAt(undefined)}
      >
        <div
          class="stage"
          data-greyed={overlay !== undefined}
          data-transparent={render.transparent}
          data-square={zoom.scale * devicePixelRatio >= SQUARE_PIXELS_SCALE && !zoom.isFitted}
          style={{
            width: `${area.width * zoom.scale}px`,
            height: `${area.height * zoom.scale}px`,
            left: `calc(50% + ${zoom.x - (area.width * zoom.scale) / 2}px)`,
            top: `calc(50% + ${zoom.y - (area.height * zoom.scale) / 2}px)`,
          }}
        >
          {!still && !live.isWhole && <Underlay job={job} frame={frame} done={done} />}
          <canvas ref={canvas} />
          <svg viewBox={`${area.x} ${area.y} ${area.width} ${area.height}`}>
            {overlay?.shapes.map(({ fill, path }) => (
              <path class="shape" fill={fill} d={path} />
            ))}
            <path class="running halo" d={running} />
            <path class="running" d={running} />
          </svg>
        </div>
      </div>
      {overlay && (
        <div class="legend">
          {pointedAt && <p>{pointedAt}</p>}
          <p>{overlay.legend}</p>
        </div>
      )}
    </div>
  );
}

/** How many times smaller than the picture its canvas is: no finer than the closest look so far has needed. */
function useStep({ width, height }: Rect, scale: number): number {
  const step = useRef(Infinity);
  const finest = Math.max(Math.sqrt((width * height) / MOST_CANVAS_PIXELS), Math.max(width, height) / MOST_CANVAS_SIDE);
  const needed = 2 ** Math.floor(Math.log2(1 / (scale * devicePixelRatio)));
  return (step.current = Math.min(step.current, Math.max(Math.ceil(finest), needed)));
}

/** What shows where no bucket has come yet: the coarse preview, or for a later frame the ghost of the one before. */
function Underlay({ job, frame, done }: { job: Job; frame: number; done: number[] }): JSX.Element {
  const revision = useThumbnailRevision(job);
  const shown = done.findLast((number) => number <= frame);
  const src = useMemo(
    () =>
      thumbnailPath(job.id, { size: CARD_PICTURE, revision, frame: job.frameCount > 1 ? (shown ?? frame) : undefined }),
    [shown ?? frame, shown === undefined && revision],
  );
  return (
    <div class={shown !== undefined && shown !== frame ? "underlay ghost" : "underlay"}>
      <Thumbnail src={src} />
    </div>
  );
}

function Toolbar({ zoom }: { zoom: Zoom }): JSX.Element {
  const mode = queryChoice("overlay", OVERLAYS);
  const zoomIn = (): void => zoom.by(ZOOM_STEP);
  const zoomOut = (): void => zoom.by(1 / ZOOM_STEP);
  const nextOverlay = (): void => setQuery({ overlay: OVERLAYS[mode ? OVERLAYS.indexOf(mode) + 1 : 0] });
  useKeys({ "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": zoom.fit, "1": zoom.actualSize, o: nextOverlay });
  return (
    <div class="toolbar">
      <Choices
        name="Overlay"
        choices={[undefined, ...OVERLAYS].map((value) => ({ value, text: label(value ?? "picture") }))}
        chosen={mode}
        onChoose={(overlay) => setQuery({ overlay })}
      />
      <div class="zoom">
        <IconButton icon={Minus} label="Zoom out" onClick={zoomOut} />
        <button type="button" class="button quiet" title="Show at actual size" onClick={zoom.actualSize}>
          {Math.round(zoom.scale * devicePixelRatio * 100)}%
        </button>
        <IconButton icon={Plus} label="Zoom in" onClick={zoomIn} />
        <IconButton icon={Scan} label="Fit" onClick={zoom.fit} />
      </div>
    </div>
  );
}
