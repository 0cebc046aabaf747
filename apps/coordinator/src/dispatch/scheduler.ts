import { SEATS } from "@rayfarm/protocol/worker";
import type { Capacity } from "../jobs/bucket-sizer.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Assignment } from "./assignment.js";
import { isBucket, lacks, overlap, type Ledger, type Work } from "./ledger.js";

/** A job gives up its seat to a younger one after this much of the whole farm's time, then after 4 times more, and so on. */
const FIRST_TURN_MS = 2000;

/** How many idle workers open a new job's scene at once, so as to be ready for its buckets. */
const MOST_OPENERS = 16;

/** How many workers may race on the same cells. */
const MOST_COPIES = 3;

/** A task is overdue this long after it should have ended. */
const GRACE_MS = 100;

const ERRANDS = ["open", "meter", "preview"] as const;

/** Decides what goes into the queue: by priority, evenly among equals, and no more than one task ahead for each worker. */
export class Scheduler {
  private order: FarmJob[] = [];

  constructor(private readonly ledger: Ledger) {}

  /** Call when a job's state or priority changes, and now and then. */
  rank(jobs: FarmJob[], { workers }: Capacity): void {
    const turnOf = ({ record }: FarmJob): number =>
      Math.floor(Math.log2(1 + record.workerMs / (FIRST_TURN_MS * Math.max(1, workers))) / 2);
    this.order = jobs
      .filter((job) => job.isRunnable)
      .sort((a, b) => b.record.priority - a.record.priority || turnOf(a) - turnOf(b));
  }

  get runnable(): readonly FarmJob[] {
    return this.order;
  }

  /** The jobs whose turn it is. One that is being opened keeps its seat meanwhile. */
  seated(): FarmJob[] {
    const seated: FarmJob[] = [];
    for (const job of this.order) {
      if (seated.length === SEATS || job.record.priority < seated[0]?.record.priority) break;
      if (lacks(job, "open") || hasWork(job)) seated.push(job);
    }
    return seated;
  }

  /** Issues the tasks that should be queued now. */
  refill(capacity: Capacity, idleWorkers: number): Assignment[] {
    const issued: Assignment[] = [];
    const issue = (job: FarmJob, work = nextWork(job, capacity)): boolean =>
      work !== undefined && issued.push(this.ledger.issue(job, work)) > 0;
    const isAnyoneIdle = (): boolean => this.ledger.queued.size < idleWorkers;
    if (capacity.workers === 0) return issued;

    // Queued tasks of a lower priority are overtaken in Redis, so they take up no room.
    const priority = this.seated()[0]?.record.priority;
    let room = capacity.workers + idleWorkers;
    for (const queued of this.ledger.queued) if (queued.priority >= priority) room--;
    for (; ; room--) {
      // Tasks take about equally long, so equal numbers of them are equal shares.
      const [job] = this.seated()
        .filter(hasWork)
        .sort((a, b) => a.assignments.size - b.assignments.size);
      if (!job || job.record.priority < priority || (room <= 0 && job.assignments.size > 0) || !issue(job)) break;
    }

    for (const job of this.order) {
      if (!isAnyoneIdle()) return issued;
      while (isAnyoneIdle() && issue(job));
    }
    for (const job of this.order) {
      while (isAnyoneIdle() && lacks(job, "open") && job.assignments.size < MOST_OPENERS) issue(job, { kind: "open" });
      for (const straggler of [...job.assignments].filter((assignment) => isOverdue(assignment, capacity))) {
        if (!isAnyoneIdle()) return issued;
        const { task } = straggler;
        const copies = [...job.assignments].filter((other) => isCopy(straggler, other)).length;
        if (copies >= MOST_COPIES) continue;
        straggler.repeated = true;
        if (!isBucket(task)) issue(job, { kind: task.kind });
        else job.work?.gridOf(task)?.release(task.rect);
        while (isAnyoneIdle() && issue(job));
      }
    }
    return issued;
  }
}

function nextErrand(job: FarmJob): Work | undefined {
  const isIssued = (kind: string): boolean => [...job.assignments].some(({ task }) => task.kind === kind);
  const kind = ERRANDS.find((kind) => lacks(job, kind) && !isIssued(kind));
  return kind && { kind };
}

function hasWork(job: FarmJob): boolean {
  return job.work?.hasFreeCells === true || nextErrand(job) !== undefined;
}

function nextWork(job: FarmJob, capacity: Capacity): Work | undefined {
  return nextErrand(job) ?? job.work?.take(capacity);
}

function isOverdue({ task, job, worker, since, repeated }: Assignment, { threads, bucketMs }: Capacity): boolean {
  if (!worker || repeated) return false;
  const expectedMs = task.kind === "trace" ? (job.work?.expectedMs(task.rect, threads) ?? 0) : bucketMs;
  return Date.now() - since > Math.min(expectedMs, bucketMs) + GRACE_MS;
}

/** Whether `other` does the start of the same work. A task is a copy of itself. */
function isCopy({ task }: Assignment, other: Assignment): boolean {
  if (!isBucket(task)) return task.kind === other.task.kind;
  return overlap({ ...task, rect: { ...task.rect, width: 1, height: 1 } }, other.task);
}
