import type { RunningWorker, WorkerOptions } from "./options.js";

export type { RunningWorker, WorkerOptions };

/** Returns at once, and joins the farm when it can. */
export function startWorker(options: WorkerOptions): RunningWorker {
  throw new Error(`Not written yet: ${options.url}`);
}
