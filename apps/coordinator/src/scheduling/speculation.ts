// Speculative execution: idle workers race a straggler for its work. The results are equal, and the first wins.
import type { Task } from "@rayfarm/protocol/worker";
import type { Bucket } from "@rayfarm/render/steps";

/** How many workers may race on the same cells. */
const MOST_COPIES = 3;

/** A task is overdue this long after it should have ended. */
const GRACE_MS = 100;

export function isStraggler(elapsedMs: number, expectedMs: number, bucketMs: number): boolean {
  return elapsedMs > Math.min(expectedMs, bucketMs) + GRACE_MS;
}

/** Of one thread: twice what it takes, to allow for loading the frame and fetching its pixels. */
const DENOISING_MS_PER_PIXEL = 0.007;

/** These buckets are not cut to the usual time, and a copy can only repeat a whole one. */
export function isDenoisingStraggler(elapsedMs: number, pixels: number, threads: number, bucketMs: number): boolean {
  return elapsedMs > bucketMs + (pixels * DENOISING_MS_PER_PIXEL) / threads;
}

/** `tasks` are all of its job's, itself among them. A copy is one that does the start of the same work. */
export function mayCopy(task: Task, tasks: Task[]): boolean {
  const isCopy = (other: Task): boolean =>
    "rect" in task
      ? overlap({ ...task, rect: { ...task.rect, width: 1, height: 1 } }, other)
      : task.kind === other.kind;
  return tasks.filter(isCopy).length < MOST_COPIES;
}

export function overlap({ kind, frame, rect: a }: Bucket, task: Task): boolean {
  if (!("rect" in task) || task.frame !== frame) return false;
  const b = task.rect;
  return (
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height && task.kind === kind
  );
}
