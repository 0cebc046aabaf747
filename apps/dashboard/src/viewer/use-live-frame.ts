import { browserTransport, FarmClient, type Job, type LiveHeader } from "@rayfarm/protocol/client";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { RETRY_MS, sleep } from "../farm/connection.js";
import type { Size } from "../parts/use-size.js";

export type Bucket = LiveHeader["buckets"][number];

interface LiveFrame {
  frame?: number;
  pass?: string;
  range?: LiveHeader["range"];
  buckets: Bucket[];
  running: LiveHeader["running"];
  /** The frame is finished, and all of it is on the canvas. */
  isWhole: boolean;
}

const BLANK: LiveFrame = { buckets: [], running: [], isWhole: false };

/**
 * Paints the buckets of a frame, or of one of its passes, on a canvas as they are stored, `step` times smaller than `area`.
 * It asks for news whenever `job` changes, one request at a time, and rests while `frame` is undefined.
 */
export function useLiveFrame(
  canvas: RefObject<HTMLCanvasElement | null>,
  job: Job,
  area: Size,
  frame: number | undefined,
  pass: string | undefined,
  step: number,
): LiveFrame {
  const [live, setLive] = useState(BLANK);
  const wake = useRef<() => void>(undefined);
  const painted = useRef<string>(undefined);

  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    const isSameFrame = painted.current === `${frame} ${pass}`;
    painted.current = `${frame} ${pass}`;
    if (!context || frame === undefined) return undefined;
    resize(context, Math.ceil(area.width / step), Math.ceil(area.height / step), isSameFrame);
    if (!isSameFrame) setLive(BLANK);

    const stopping = new AbortController();
    const client = new FarmClient(browserTransport, { signal: stopping.signal });
    const paint = async (): Promise<void> => {
      let buckets: Bucket[] = [];
      let range: LiveHeader["range"];
      for (let after = 0; !stopping.signal.aborted;) {
        const news = new Promise<void>((resolve) => (wake.current = resolve));
        const answer = await client.live(job.id, frame, { after, step, pass }).catch(() => sleep(RETRY_MS));
        if (!answer || stopping.signal.aborted) continue;
        const isRescaled = after > 0 && String(answer.range) !== String(range);
        range = answer.range;
        if (isRescaled) {
          [after, buckets] = [0, []];
          continue;
        }
        const fresh = answer.buckets.map(({ rgba, ...bucket }) => {
          const { x, y, width, height } = bucket.patch;
          if (rgba.length > 0) context.putImageData(new ImageData(rgba, width, height), x, y);
          return bucket;
        });
        if (fresh.length > 0) buckets = buckets.concat(fresh);
        const isWhole = answer.done && !answer.more;
        setLive({ frame, pass, range, buckets, running: answer.running, isWhole });
        if (isWhole) return;
        after = answer.cursor;
        if (!answer.more) await news;
      }
    };
    void paint();
    return () => stopping.abort();
  }, [frame, pass, step]);

  useLayoutEffect(() => wake.current?.(), [job]);
  return live.frame === frame && live.pass === pass ? live : BLANK;
}

/** Resizing clears a canvas. What it showed may be kept, stretched, until sharper pixels come. */
function resize(context: CanvasRenderingContext2D, width: number, height: number, keep: boolean): void {
  const { canvas } = context;
  const old = keep ? new OffscreenCanvas(canvas.width, canvas.height) : undefined;
  old?.getContext("2d")?.drawImage(canvas, 0, 0);
  Object.assign(canvas, { width, height });
  if (old) context.drawImage(old, 0, 0, width, height);
}
