import { hasEnded, type Job } from "@rayfarm/protocol/client";
import { useEffect, useRef, useState } from "preact/hooks";

const PERIOD_MS = 3000;

/**
 * A job's revision, slowed down for thumbnails. It moves on the beat of the clock, so that all open pages ask
 * together and the coordinator makes each picture once. The coarse preview and the last picture come at once.
 */
export function useThumbnailRevision({ revision, progress, state }: Job): number {
  const [shown, setShown] = useState(revision);
  const latest = useRef(revision);
  latest.current = revision;
  const isUrgent = progress === 0 || hasEnded(state);
  useEffect(() => {
    if (shown === revision) return undefined;
    const timer = setTimeout(() => setShown(latest.current), isUrgent ? 0 : PERIOD_MS - (Date.now() % PERIOD_MS));
    return () => clearTimeout(timer);
  }, [shown, shown === revision, isUrgent]);
  return shown;
}
