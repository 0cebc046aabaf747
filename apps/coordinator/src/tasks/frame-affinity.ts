// Loading a frame can cost more than tracing it, so one worker should do all of a frame's buckets. BullMQ cannot choose
// a worker, and a task for a whole frame could not give way to other jobs or be raced in pieces. So a queued bucket
// only stands for its job's turn, and gets its cells when a worker takes it.
import type { Capacity } from "../scheduling/bucket-size.js";
import type { WorkerRecord } from "../workers/worker-record.js";
import type { TaskRecord, TaskTable } from "./task-table.js";

/** A worker keeps its frame for this many buckets' time while it serves other jobs. */
const KEPT_BUCKETS = 5;

/** Helping with another's frame gains half of what is left after loading it, so that must be this many loads long. */
const WORTH_LOADS = 2;

/** A load that is quicker than this is not worth waiting to avoid. */
const CHEAP_LOAD_MS = 20;

/**
 * Gives a bucket the cells that suit the worker: of the frame that it has loaded, or else of one that nobody has. False if
 * only others' frames are left, and they will be done about as soon without it.
 */
export function fitToWorker(
  tasks: TaskTable,
  record: TaskRecord,
  worker: WorkerRecord,
  capacity: () => Capacity,
  now: number,
): boolean {
  const { job, task } = record;
  const { work, holders, loadMs } = job;
  if (!work || !("rect" in task) || record.hasStarted || job.record.frameCount === 1) return true;
  const own = holders.frameOf(worker);
  if (task.frame === own) return true;
  const terms = capacity();

  const isAtHand = (holder: WorkerRecord): boolean => holder.takesWork && holder.hungUpAt === undefined;
  const isRunning = (holder: WorkerRecord, frame: number): boolean =>
    [...tasks.of(holder)].some((other) => tasks.bucketsOf(job, frame).has(other));
  const keptSince = now - (KEPT_BUCKETS * terms.bucketMs + loadMs);
  // This is asked of every waiting task and begun frame, so it allocates nothing in the usual case.
  const isFree = (frame: number): boolean => {
    for (const [holder, activeAt] of holders.of(frame))
      if (isAtHand(holder) && (activeAt > keptSince || isRunning(holder, frame))) return false;
    return true;
  };

  const swapFor = (candidates: Iterable<TaskRecord>, isWanted: (frame: number) => boolean): boolean => {
    let refused: number | undefined;
    for (const other of candidates) {
      if (other.hasStarted || other === record || !("rect" in other.task) || other.task.frame === refused) continue;
      if (isWanted(other.task.frame)) {
        tasks.swap(record, other);
        return true;
      }
      refused = other.task.frame;
    }
    return false;
  };

  if (own !== undefined && work.isBegun(own)) {
    const bucket = work.takeFrom(own, terms);
    if (bucket) tasks.reassign(record, bucket);
    if (bucket || swapFor(tasks.bucketsOf(job, own), () => true)) return true;
  }
  if (isFree(task.frame)) return true;
  if (swapFor(tasks.of(job), isFree)) return true;
  const bucket = work.take(terms, isFree);
  if (bucket) tasks.reassign(record, bucket);
  if (bucket || loadMs < CHEAP_LOAD_MS) return true;

  const active = [...holders.of(task.frame)].flatMap(([holder, activeAt]) =>
    isAtHand(holder) && now - activeAt < 2 * (loadMs + terms.bucketMs) ? [holder] : [],
  );
  const threadMs = work.threadMsLeft(task.frame).reduce((sum, step) => sum + step.threadMs, 0);
  return threadMs >= WORTH_LOADS * loadMs * active.reduce((sum, { threads }) => sum + threads, 0);
}

/** Whether the worker's own running buckets are all that keeps its frame from the next step, which it should do too. */
export function isAboutToGetWork(
  tasks: TaskTable,
  { job, task, hasStarted }: TaskRecord,
  worker: WorkerRecord,
): boolean {
  const frame = job.holders.frameOf(worker);
  if (hasStarted || !("rect" in task) || frame === undefined || !job.work?.isBetweenSteps(frame)) return false;
  return [...tasks.bucketsOf(job, frame)].every((other) => other.worker === worker);
}
