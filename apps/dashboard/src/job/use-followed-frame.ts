import { hasEnded, type FrameList, type Job } from "@rayfarm/protocol/client";
import { useEffect, useRef, useState } from "preact/hooks";
import { loadStill, type ShownFrame } from "./still.js";

/** A frame that takes less than this is over before its buckets are worth watching. */
const WATCHABLE_MS = 1500;

/**
 * The frame to show while none is picked. That is the one being rendered, once it has begun and has taken a while.
 * Until then it is the last one finished, so a quick animation passes as whole frames.
 */
export function useFollowedFrame(job: Job, { started, done }: FrameList, isFollowing: boolean): ShownFrame | undefined {
  const { coverFrame } = job;
  const [lasting, setLasting] = useState(coverFrame);
  const [still, setStill] = useState<ShownFrame>();
  const shown = useRef<ShownFrame>(undefined);
  const finished = done.findLast((frame) => frame < (coverFrame ?? 0));
  const isPassing = isFollowing && lasting !== coverFrame && !hasEnded(job.state);

  useEffect(() => {
    const timer = setTimeout(() => setLasting(coverFrame), WATCHABLE_MS);
    return () => clearTimeout(timer);
  }, [coverFrame]);

  useEffect(() => {
    if (!isPassing || finished === undefined || finished === shown.current?.frame) return;
    // If it fails, the frame before stays on show under its own number.
    loadStill(job, finished).then(
      (image) => setStill({ frame: finished, image }),
      () => {},
    );
  }, [finished, isPassing]);

  if (coverFrame === null) return undefined;
  if (!isPassing || !shown.current) {
    shown.current = { frame: started.includes(coverFrame) ? coverFrame : (finished ?? coverFrame) };
  } else if (still && still.frame > shown.current.frame) {
    shown.current = still;
  }
  return shown.current;
}
