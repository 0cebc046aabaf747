import { areaOf } from "@rayfarm/image";
import type { FarmJob } from "../jobs/farm-job.js";
import type { TaskRecord } from "../tasks/task-table.js";

/** However long a bucket has run, this share of what is left stays. */
const LEAST_SHARE = 0.05;

/**
 * From what each step has cost so far, and the threads that the job has had of late, which allows for loading and for
 * other jobs. Null until a bucket has been timed.
 */
export function secondsLeftOf({ work, threadRate }: FarmJob, tasks: Iterable<TaskRecord>, now: number): number | null {
  const threads = threadRate.rate / 1000;
  if (!work || threads === 0) return null;
  const running = [...tasks].filter(({ worker }) => worker);
  const workerThreads = Math.max(1, ...running.map(({ worker }) => worker?.threads ?? 0));

  let ms = 0;
  for (const { step, threadMs } of work.threadMsLeft()) {
    // A step of a few large buckets cannot use the whole farm, and shows no progress for a long while.
    const { bucketSide } = step;
    if (bucketSide === undefined) {
      ms += threadMs / threads;
      continue;
    }
    const buckets = work.framesLeft * Math.ceil(areaOf(step.area) / bucketSide / bucketSide);
    const spent = new Map<unknown, number>();
    for (const { task, worker, since } of running) {
      if (task.kind === step.kind && !spent.has(worker)) spent.set(worker, (now - since) * (worker?.threads ?? 0));
    }
    const left = [...spent.values()].reduce((rest, part) => rest - part, threadMs);
    ms += Math.max(left, LEAST_SHARE * threadMs) / Math.max(1e-9, Math.min(threads, buckets * workerThreads));
  }
  return ms / 1000;
}
