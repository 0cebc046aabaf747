import type { Job } from "@rayfarm/protocol/client";
import { connection } from "../farm/connection.js";
import { count, duration, percent, whole } from "../format.js";

/** What the farm last said of the present, such as that its workers have left, then no longer holds. */
export const isOutOfTouch = (): boolean => connection.value === "lost";

/** Such as "42% · 3 min left". */
export function progressOf({ state, progress, secondsLeft, startedAt, endedAt }: Job): string {
  if (state === "done") return startedAt && endedAt ? `in ${duration((endedAt - startedAt) / 1000)}` : "";
  if (state !== "rendering" && progress === 0) return "";
  return secondsLeft === null || isOutOfTouch()
    ? percent(progress)
    : `${percent(progress)} · ${duration(secondsLeft)} left`;
}

export function framesOf({ frameCount, framesDone }: Job): string {
  return `${framesDone < frameCount ? `${whole(framesDone)} of ` : ""}${count(frameCount, "frame")}`;
}

/** Why it failed or waits, where its state does not say it all. */
export function troubleOf({ state, error, waiting }: Job): string | null {
  return error ?? (state === "paused" || isOutOfTouch() ? null : waiting);
}
