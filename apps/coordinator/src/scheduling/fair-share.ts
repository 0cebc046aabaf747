// Which job gets the next task: by priority, then evenly among owners, then among their jobs.
// BullMQ's free edition has no fair share.
import { PRIORITY } from "@rayfarm/protocol";
import { MOST_ACTIVE_JOBS } from "@rayfarm/protocol/worker";
import type { Capacity } from "./bucket-size.js";

export interface Usage {
  priority: number;
  /** The workers' time that the job has had. */
  workerMs: number;
  owner?: string;
  /** It does not pass its equals while it is new. */
  waitsItsTurn?: boolean;
}

/** A runnable job, as scheduling sees it. */
export interface Demand extends Usage {
  /** Those that are queued or running. */
  taskCount: number;
  /** Whether it has work that no task covers. */
  hasWork: boolean;
  isOpening: boolean;
}

/** A job gives way to a younger one after this much of the whole farm's time, then after 4 times more, and so on. */
const FIRST_TURN_MS = 2000;

/** Orders jobs by priority, then as a multilevel feedback queue, so that scenes are seldom loaded again. */
export function compareJobs(a: Usage, b: Usage, workers: number): number {
  const levelOf = ({ workerMs }: Usage): number =>
    Math.floor(Math.log2(1 + workerMs / (FIRST_TURN_MS * Math.max(1, workers))) / 2);
  return b.priority - a.priority || levelOf(a) - levelOf(b);
}

/**
 * Orders jobs as `compareJobs` does, but owners take turns: first comes each owner's first job, those of owners who have
 * had less time ahead. It also says which jobs must wait their turn, so that many small ones cannot keep passing others'.
 */
export function orderByOwner<Job extends Usage>(
  jobs: Job[],
  ownerMs: (owner: string | undefined) => number,
  workers: number,
): { job: Job; waitsItsTurn: boolean }[] {
  const counts = new Map<number, Map<string | undefined, number>>();
  const ranked = jobs
    .toSorted((a, b) => compareJobs(a, b, workers))
    .map((job) => {
      const owners = counts.get(job.priority) ?? new Map<string | undefined, number>();
      const rank = owners.get(job.owner) ?? 0;
      counts.set(job.priority, owners.set(job.owner, rank + 1));
      return { job, rank, owners, usage: { priority: job.priority, workerMs: ownerMs(job.owner) } };
    });
  return ranked
    .sort((a, b) => b.job.priority - a.job.priority || a.rank - b.rank || compareJobs(a.usage, b.usage, workers))
    .map(({ job, owners }) => ({ job, waitsItsTurn: owners.size > 1 && Number(owners.get(job.owner)) > 1 }));
}

/** In BullMQ lower goes first. A job that has had less than a bucket's time passes its equals, so a small one is soon done. */
export function queuePriorityOf({ priority, workerMs, waitsItsTurn }: Usage, bucketMs: number): number {
  return 2 * (PRIORITY.most - priority) + (workerMs < bucketMs && !waitsItsTurn ? 1 : 2);
}

/** The jobs that share the farm now, from those in the order of `compareJobs`. One that is being opened counts. */
export function activeJobs<Job extends Demand>(ordered: Iterable<Job>): Job[] {
  const active: Job[] = [];
  for (const job of ordered) {
    if (active.length === MOST_ACTIVE_JOBS || job.priority < active[0]?.priority) break;
    if (job.isOpening || job.hasWork) active.push(job);
  }
  return active;
}

/**
 * The active job to queue a task for, or none if the queue is long enough: one task ahead for each worker, and one for
 * each that is idle. `queued` counts the waiting tasks by their priority in BullMQ.
 */
export function nextJob<Job extends Demand>(
  active: Job[],
  queued: ReadonlyMap<number, number>,
  { workers, idle, bucketMs }: Capacity,
  owners: { tasks: ReadonlyMap<string | undefined, number>; last?: string } = { tasks: new Map() },
): Job | undefined {
  const ownerTasks = ({ owner }: Job): number => owners.tasks.get(owner) ?? 0;
  // Owners with equally many take turns.
  const rankOf = (job: Job): number => 2 * ownerTasks(job) + Number(job.owner === owners.last);
  const hasRoom = (job: Job): boolean => {
    let ahead = 0;
    for (const [priority, count] of queued) if (priority <= queuePriorityOf(job, bucketMs)) ahead += count;
    return ahead < workers + idle || (job.waitsItsTurn ? ownerTasks(job) : job.taskCount) === 0;
  };
  // Tasks take about equally long, so equal numbers of them are equal shares.
  return active
    .filter((job) => workers > 0 && job.hasWork && hasRoom(job))
    .sort((a, b) => rankOf(a) - rankOf(b) || a.taskCount - b.taskCount || a.workerMs - b.workerMs)[0];
}
