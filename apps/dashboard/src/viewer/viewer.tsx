import "./viewer.css";
import { hasEnded, type Job, type JobSettings, type Rect } from "@rayfarm/protocol/client";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { queryChoice, route } from "../route.js";
import { costOverlay, describeBucket, outline, OVERLAYS, PassScale, workerOverlay } from "./overlays.js";
import { Toolbar } from "./toolbar.js";
import { Underlay } from "./underlay.js";
import { useLiveFrame, type Bucket } from "./use-live-frame.js";
import { useZoom } from "./use-zoom.js";

/** The largest canvas that phones allow. */
const MOST_CANVAS_PIXELS = 4096 * 4096;
const MOST_CANVAS_SIDE = 16_384;
const PAN_PIXELS = 80;

/** Past this many screen pixels to one of the picture, they are shown as squares. */
const SQUARE_PIXELS_SCALE = 3;

interface ViewerProps {
  job: Job;
  settings: JobSettings;
  frame: number;
  /** Absent: the picture. */
  pass?: string;
  /** The frame's picture, where frames pass too quickly for their buckets to be fetched. */
  still?: HTMLImageElement;
}

export function Viewer({ job, settings: { area, render }, frame, pass, still }: ViewerProps): JSX.Element {
  const viewport = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const zoom = useZoom(viewport, area);
  const step = useStep(area, zoom.scale);
  const live = useLiveFrame(canvas, job, area, still || zoom.scale === 0 ? undefined : frame, pass, step);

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
  const [pointedAt, setPointedAt] = useState<Bucket>();
  const point = ({ clientX, clientY }: PointerEvent): void => {
    if (!overlay || !canvas.current) return;
    const { left, top } = canvas.current.getBoundingClientRect();
    const [x, y] = [area.x + (clientX - left) / zoom.scale, area.y + (clientY - top) / zoom.scale];
    const bucket = traced.find(({ rect: r }) => x >= r.x && x < r.x + r.width && y >= r.y && y < r.y + r.height);
    setPointedAt(bucket);
  };

  const arrows = (event: KeyboardEvent): void => {
    const [x, y] = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key] ?? [];
    if (x === undefined || zoom.isFitted) return;
    event.preventDefault();
    zoom.pan(x * PAN_PIXELS, y * PAN_PIXELS);
  };

  // A still that workers are on has their outlines and its coarse preview to show for it.
  const isBlank =
    live.frame === frame && !live.isWhole && traced.length === 0 && (job.frameCount > 1 || live.running.length === 0);
  const running = live.running.map(({ rect }) => outline(rect)).join("");
  return (
    <div class="viewer" style={{ "--aspect": area.width / area.height }}>
      <Toolbar zoom={zoom} passes={job.passes} />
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
          {!still && !pass && !live.isWhole && (
            <Underlay key={frame} job={job} frame={frame} area={area} scale={zoom.scale} buckets={traced} />
          )}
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
      {isBlank && <p class="unrendered">{whyBlank(job, frame)}</p>}
      <div class="legend">
        {overlay && pointedAt && traced.includes(pointedAt) && <p>{describeBucket(pointedAt)}</p>}
        {overlay && <p>{overlay.legend}</p>}
        {!overlay && live.range && <PassScale pass={pass} range={live.range} />}
        {!pass && route.value.query.has("pass") && <p>This job has no such pass, so this is its picture.</p>}
      </div>
    </div>
  );
}

function whyBlank({ state, frameCount, failedFrames }: Job, frame: number): string {
  if (failedFrames.includes(frame)) return `Frame ${frame} failed, and is not rendered`;
  return `${frameCount > 1 ? `Frame ${frame} is not` : "Not"} rendered${hasEnded(state) ? "" : " yet"}`;
}

/** How many times smaller than the picture its canvas is: no finer than the closest look so far has needed. */
function useStep({ width, height }: Rect, scale: number): number {
  const step = useRef(Infinity);
  const finest = Math.max(Math.sqrt((width * height) / MOST_CANVAS_PIXELS), Math.max(width, height) / MOST_CANVAS_SIDE);
  const needed = 2 ** Math.floor(Math.log2(1 / (scale * devicePixelRatio)));
  return (step.current = Math.min(step.current, Math.max(Math.ceil(finest), needed)));
}
