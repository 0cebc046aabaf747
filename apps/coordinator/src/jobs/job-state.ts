// A job's life. `Jobs` alone applies it.
//
//   queued ──start──▶ rendering ──finish──▶ done
//
// Until it is done, `pause` and `resume`, `cancel` and `retry`, or `fail` and `retry` take it out and back to queued.
import type { JobAction, JobState } from "@rayfarm/protocol";

export type JobEvent = JobAction | "start" | "finish" | "fail";

const OPEN: JobState[] = ["queued", "rendering", "paused"];

const TRANSITIONS: Record<JobEvent, { from: JobState[]; to: JobState }> = {
  start: { from: ["queued"], to: "rendering" },
  /** A last upload may cross a pause, and a job may find all its frames in another. */
  finish: { from: OPEN, to: "done" },
  fail: { from: OPEN, to: "failed" },
  pause: { from: ["queued", "rendering"], to: "paused" },
  resume: { from: ["paused"], to: "queued" },
  cancel: { from: OPEN, to: "cancelled" },
  retry: { from: ["failed", "cancelled"], to: "queued" },
};

/** None if the event cannot happen in that state. */
export function nextJobState(state: JobState, event: JobEvent): JobState | undefined {
  const { from, to } = TRANSITIONS[event];
  return from.includes(state) ? to : undefined;
}

/** Whether the job is already where the action would take it, so that asking twice is no mistake. */
export function isSatisfied(state: JobState, action: JobAction): boolean {
  const { to } = TRANSITIONS[action];
  return state === to || (to === "queued" && state === "rendering");
}
