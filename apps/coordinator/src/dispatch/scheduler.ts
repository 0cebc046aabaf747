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

/** Queues this work, or else the job's next, and tells whether it did. */
type Issue = (job: FarmJob, work?: Work) => boolean;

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
    const issue: Issue = (job, work = nextErrand(job) ?? job.work?.take(capacity)) =>
      work !== undefined && issued.push(this.ledger.issue(job, work)) > 0;
    if (capacity.workers > 0) this.fillWindow(capacity.workers + idleWorkers, issue);

    const isAnyoneIdle = (): boolean => this.ledger.queued.size < idleWorkers;
    const issueToIdle: Issue = (job, work) => isAnyoneIdle() && issue(job, work);
    for (const job of this.order) {
      if (!isAnyoneIdle()) return issued;
      while (issueToIdle(job));
    }
    for (const job of this.order) {
      while (lacks(job, "open") && job.assignments.size < MOST_OPENERS && issueToIdle(job, { kind: "open" }));
      for (const straggler of [...job.assignments].filter((assignment) => isOverdue(assignment, capacity))) {
        if (!isAnyoneIdle()) return issued;
        repeat(straggler, issueToIdle);
      }
    }
    return issued;
  }

  /** Queues tasks of the seated jobs until each has `window` tasks ahead of its next. */
  private fillWindow(window: number, issue: Issue): void {
    const { ledger } = this;
    const priority = this.seated()[0]?.record.priority;
    const queuedByRank = new Map<number, number>();
    const count = (rank: number): unknown => queuedByRank.set(rank, (queuedByRank.get(rank) ?? 0) + 1);
    for (const { rank } of ledger.queued) count(rank);
    const hasRoom = (job: FarmJob): boolean => {
      let ahead = 0;
      for (const [rank, queued] of queuedByRank) if (rank <= ledger.rankOf(job)) ahead += queued;
      return ahead < window || job.assignments.size === 0;
    };

    for (;;) {
      // Tasks take about equally long, so equal numbers of them are equal shares.
      const [job] = this.seated()
        .filter((job) => job.record.priority === priority && hasWork(job) && hasRoom(job))
        .sort((a, b) => a.assignments.size - b.assignments.size || a.record.workerMs - b.record.workerMs);
      if (!job || !issue(job)) return;
      count(ledger.rankOf(job));
    }
  }
}

/** Offers a running task's work to others too, a bucket in smaller pieces. Whoever finishes first wins. */
function repeat(straggler: Assignment, issue: Issue): void {
  const { job, task } = straggler;
  if ([...job.assignments].filter((other) => isCopy(straggler, other)).length >= MOST_COPIES) return;
  straggler.repeated = true;
  if (isBucket(task)) job.work?.gridOf(task)?.release(task.rect);
  else issue(job, { kind: task.kind });
  while (issue(job));
}

function nextErrand(job: FarmJob): Work | undefined {
  const isIssued = (kind: string): boolean => [...job.assignments].some(({ task }) => task.kind === kind);
  const kind = ERRANDS.find((kind) => lacks(job, kind) && !isIssued(kind));
  return kind && { kind };
}

function hasWork(job: FarmJob): boolean {
  return job.work?.hasFreeCells === true || nextErrand(job) !== undefined;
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
