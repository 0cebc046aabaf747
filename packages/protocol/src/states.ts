export const JOB_STATES = ["queued", "rendering", "paused", "done", "failed", "cancelled"] as const;
export type JobState = (typeof JOB_STATES)[number];

/** Whether nothing more happens to the job unless someone retries it. */
export function hasEnded(state: JobState): boolean {
  return state === "done" || state === "failed" || state === "cancelled";
}

export const JOB_ACTIONS = ["pause", "resume", "cancel", "retry"] as const;
export type JobAction = (typeof JOB_ACTIONS)[number];

/** A `draining` worker finishes its bucket and exits. One that keeps failing is `set-aside` for a while. */
export const WORKER_STATES = ["idle", "busy", "draining", "set-aside", "lost"] as const;
export type WorkerState = (typeof WORKER_STATES)[number];

/** Higher goes first; jobs of one priority share the farm. */
export const PRIORITY = { least: 1, usual: 50, most: 100 } as const;
