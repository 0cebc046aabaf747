import type { Job } from "@rayfarm/protocol/client";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { RETRY_MS, sleep } from "../farm/connection.js";
import { loadStill, type ShownFrame } from "./still.js";

const FRAMES_AHEAD = 3;

/** Frames past this many are fetched again on each round. */
const MOST_KEPT = 240;

/** Loops over the finished frames at the job's rate, starting at `first`. It waits for a late frame and skips none. */
export function usePlayback(job: Job, done: number[], isPlaying: boolean, first?: number): ShownFrame | undefined {
  const [still, setStill] = useState<ShownFrame>();
  const images = useMemo(() => new Map<number, Promise<HTMLImageElement>>(), []);
  const latest = useRef({ job, done });
  latest.current = { job, done };

  const imageOf = (frame: number): Promise<HTMLImageElement> => {
    const image = images.get(frame) ?? loadStill(latest.current.job, frame);
    images.set(frame, image);
    image.catch(() => images.delete(frame));
    return image;
  };

  useEffect(() => {
    let isStopped = !isPlaying;
    const play = async (): Promise<void> => {
      let dueAt = 0;
      for (let index = Math.max(0, done.indexOf(first ?? -1)); !isStopped; index++) {
        const { job, done } = latest.current;
        if (index >= done.length) index = 0;
        const frame = done[index];
        const [wanted] = Array.from({ length: 1 + FRAMES_AHEAD }, (_, i) => imageOf(done[(index + i) % done.length]));
        const image = await wanted.catch(() => sleep(RETRY_MS));
        if (images.size > MOST_KEPT) images.delete(frame);
        dueAt = Math.max(performance.now(), dueAt + 1000 / (job.settings?.fps ?? 1));
        await sleep(dueAt - performance.now());
        if (image && !isStopped) setStill({ frame, image });
      }
    };
    void play();
    return () => {
      isStopped = true;
      setStill(undefined);
    };
  }, [isPlaying]);

  return isPlaying ? still : undefined;
}
