import type { Job } from "@rayfarm/protocol/client";
import { connection } from "../farm/connection.js";
import { count, duration, percent, whole } from "../format.js";

/** What the farm last said of the present, such as that its workers have left, then no longer holds. */
export const isOutOfTouch = (): boolean => connection.value === "lost";

export const STEP_VERBS = { open: "Loading", meter: "Metering", trace: "Tracing", denoise: "Denoising" };

/** Such as "42% · 3 min left". Tracing goes without saying, and any other step is named. */
export function progressOf({ state, step, progress, secondsLeft, startedAt, endedAt }: Job): string {
  if (state === "done") return startedAt && endedAt ? `in ${duration((endedAt - startedAt) / 1000)}` : "";
  const share = (state === "rendering" || progress > 0) && percent(progress);
  if (isOutOfTouch()) return share || "";
  const parts = [
    share,
    step !== null && step !== "trace" && STEP_VERBS[step].toLowerCase(),
    secondsLeft !== null && `${duration(secondsLeft)} left`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function framesOf({ frameCount, framesDone, failedFrames }: Job): string {
  const failed = failedFrames.length > 0 ? `, ${whole(failedFrames.length)} failed` : "";
  return `${framesDone < frameCount ? `${whole(framesDone)} of ` : ""}${count(frameCount, "frame")}${failed}`;
}

/** Why it failed or waits, where its state does not say it all. */
export function troubleOf({ state, error, waiting }: Job): string | null {
  return error ?? (state === "paused" || isOutOfTouch() ? null : waiting);
}
