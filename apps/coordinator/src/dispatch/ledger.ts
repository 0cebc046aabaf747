import { randomBytes } from "node:crypto";
import { PRIORITY } from "@rayfarm/protocol";
import type { BucketTask, ErrandTask, Task, Verdict } from "@rayfarm/protocol/worker";
import { cellCountOf } from "../jobs/cell-grid.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Bucket } from "../jobs/job-work.js";
import type { Assignment } from "./assignment.js";
import type { Member } from "./member.js";
import type { TaskQueue } from "./task-queue.js";

export type Work = Bucket | Pick<ErrandTask, "kind">;

export const isBucket = (task: Task): task is BucketTask => "rect" in task;

/** Each stored bucket is tried against all of its job's tasks, so this makes no rectangle. */
export function overlap({ kind, frame, rect: a }: Bucket, task: Task): boolean {
  if (!isBucket(task) || task.frame !== frame) return false;
  const b = task.rect;
  return (
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height && task.kind === kind
  );
}

/** Whether the job still lacks what this errand finds. */
export function lacks({ record, work, preview }: FarmJob, kind: ErrandTask["kind"]): boolean {
  if (kind === "open") return record.settings === null;
  return work !== undefined && (kind === "meter" ? record.exposure === null : preview === "wanted");
}

/** Names the work, whichever attempt at it this is. */
function nameOf(job: string, work: Work): string {
  if (!("rect" in work)) return `${job}-${work.kind}`;
  const { x, y, width, height } = work.rect;
  return `${job}-${work.kind}-${work.frame}-${x}-${y}-${width}x${height}`;
}

/** The tasks that are queued or running. It lives in memory: after a restart, workers say what they hold. */
export class Ledger {
  readonly queued = new Set<Assignment>();
  private readonly byId = new Map<string, Assignment>();
  /** Keeps attempts apart from those of an earlier run. */
  private readonly run = randomBytes(3).toString("hex");
  private attempts = 0;

  constructor(
    private readonly queue: Pick<TaskQueue, "discard">,
    private readonly bucketMs: number,
  ) {}

  /** Within a priority, a job that has had less than a bucket's time goes first, so that a small one is soon done. */
  rankOf({ record }: FarmJob): number {
    return 2 * (PRIORITY.most - record.priority) + (record.workerMs < this.bucketMs ? 1 : 2);
  }

  get running(): number {
    return this.byId.size - this.queued.size;
  }

  get(id: string): Assignment | undefined {
    return this.byId.get(id);
  }

  issue(job: FarmJob, work: Work): Assignment {
    const id = `${nameOf(job.record.id, work)}-${this.run}${(this.attempts++).toString(36)}`;
    return this.enter(job, { ...work, id, job: job.record.id });
  }

  claim(id: string, worker: Member): Verdict {
    const assignment = this.byId.get(id);
    if (!assignment || assignment.worker) return assignment?.worker === worker ? "go" : "skip";
    if (worker.mode !== "work") return "return";
    this.hand(assignment, worker);
    return "go";
  }

  /** Takes a worker's word that it is on this task. If that is no longer wanted, its next heartbeat is told so. */
  adopt(job: FarmJob, task: Task, worker: Member): void {
    if (this.byId.has(task.id) || !job.isRunnable) return;
    if (isBucket(task)) {
      const grid = job.work?.gridOf(task);
      if (!grid?.fits(task.rect) || grid.doneIn(task.rect) === cellCountOf(task.rect)) return;
      grid.reserve(task.rect);
    } else if (!lacks(job, task.kind)) return;
    this.hand(this.enter(job, task), worker);
  }

  /** Ends a task. Whatever it has not finished can be issued again. */
  close(assignment: Assignment): void {
    const { task, job, worker, repeated } = assignment;
    if (!job.assignments.delete(assignment)) return;
    this.byId.delete(task.id);
    this.queued.delete(assignment);
    worker?.assignments.delete(assignment);
    if (isBucket(task) && !repeated) job.work?.gridOf(task)?.release(task.rect);
  }

  /** Ends a task, and takes it from the queue or its worker. */
  withdraw(assignment: Assignment): void {
    const { task, worker } = assignment;
    this.close(assignment);
    if (!worker) return this.queue.discard(task.id);
    worker.aborts.add(task.id);
    worker.wake?.();
  }

  /** Withdraws the running tasks that a stored bucket makes needless, and any queued one that would repeat part of it. */
  withdrawOvertaken(job: FarmJob, stored: Bucket): void {
    const grid = job.work?.gridOf(stored);
    for (const assignment of job.assignments) {
      const { task, worker } = assignment;
      if (!isBucket(task) || !overlap(stored, task)) continue;
      if (!worker || !grid || grid.doneIn(task.rect) === cellCountOf(task.rect)) this.withdraw(assignment);
    }
  }

  private enter(job: FarmJob, task: Task): Assignment {
    const assignment = { task, job, rank: this.rankOf(job), since: Date.now() };
    this.byId.set(task.id, assignment);
    this.queued.add(assignment);
    job.assignments.add(assignment);
    return assignment;
  }

  private hand(assignment: Assignment, worker: Member): void {
    this.queued.delete(assignment);
    assignment.worker = worker;
    assignment.since = Date.now();
    worker.assignments.add(assignment);
    worker.loaded.add(assignment.task.job);
  }
}
