import { areaOf } from "@rayfarm/image";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Capacity } from "../scheduling/bucket-size.js";
import { activeJobs, nextJob, orderByOwner, queuePriorityOf, type Demand } from "../scheduling/fair-share.js";
import { isDenoisingStraggler, isStraggler, mayCopy } from "../scheduling/speculation.js";
import type { TaskRecord, TaskTable, Work } from "./task-table.js";

/** How many idle workers open a new job's scene at once, so as to be ready for its buckets. */
const MOST_OPENERS = 16;

const SETUP_KINDS = ["open", "meter", "preview"] as const;

/** Cuts jobs into pending tasks, as the functions in `scheduling/` decide. */
export class Planner {
  private ordered: FarmJob[] = [];
  private lastOwner?: string;

  constructor(private readonly tasks: TaskTable) {}

  /** Call when a job's state or priority changes, and now and then. */
  order(jobs: FarmJob[], { workers, memoryBytes = Infinity }: Capacity): void {
    const runnable = jobs.filter((job) => job.isRunnable && job.neededBytes <= memoryBytes);
    // An owner's time counts from when the oldest of their waiting jobs came.
    const since = new Map(runnable.toReversed().map(({ record }) => [record.owner, record.createdAt]));
    const ownerMs = new Map<string | undefined, number>();
    for (const { owner, endedAt, workerMs } of jobs.map(({ record }) => record)) {
      if ((endedAt ?? Infinity) >= (since.get(owner) ?? 0)) ownerMs.set(owner, (ownerMs.get(owner) ?? 0) + workerMs);
    }
    const usages = runnable.map((job) => ({ ...job.usage, job }));
    this.ordered = orderByOwner(usages, (owner) => ownerMs.get(owner) ?? 0, workers).map(
      ({ job: { job }, waitsItsTurn }) => Object.assign(job, { waitsItsTurn }),
    );
  }

  get runnable(): readonly FarmJob[] {
    return this.ordered;
  }

  get active(): FarmJob[] {
    return activeJobs(this.demands()).map(({ job }) => job);
  }

  plan(capacity: Capacity, now: number): void {
    this.planFairShares(capacity);

    // Workers that would still be idle take any job's work, then load scenes ahead, then race stragglers.
    const isAnyoneIdle = (): boolean => this.tasks.waiting < capacity.idle;
    const giveToIdle = (job: FarmJob, work?: Work): boolean => isAnyoneIdle() && !!this.create(job, capacity, work);
    for (const job of this.ordered) {
      if (!isAnyoneIdle()) return;
      while (giveToIdle(job));
    }
    for (const job of this.ordered) {
      while (job.lacks("open") && this.tasks.of(job).size < MOST_OPENERS && giveToIdle(job, { kind: "open" }));
      for (const straggler of [...this.tasks.of(job)].filter((record) => isOverdue(record, capacity, now))) {
        if (!isAnyoneIdle()) return;
        const { task } = straggler;
        if (
          !mayCopy(
            task,
            Array.from(this.tasks.of(job), (record) => record.task),
          )
        )
          continue;
        this.tasks.speculate(straggler);
        if (!("rect" in task)) giveToIdle(job, { kind: task.kind });
        while (giveToIdle(job));
      }
    }
  }

  private planFairShares(capacity: Capacity): void {
    const queued = new Map<number, number>();
    const byOwner = new Map<string | undefined, number>();
    const countWaiting = ({ queuePriority }: TaskRecord): void =>
      void queued.set(queuePriority, (queued.get(queuePriority) ?? 0) + 1);
    const countOwned = ({ record: { owner } }: FarmJob, count: number): void =>
      void byOwner.set(owner, (byOwner.get(owner) ?? 0) + count);
    for (const state of ["pending", "queued"] as const) this.tasks.of(state).forEach(countWaiting);
    for (const job of this.ordered) countOwned(job, this.tasks.of(job).size);

    // A lower priority waits for the next plan, in which it gets only what the higher one has left idle.
    const priority = this.active[0]?.record.priority;
    for (;;) {
      const next = nextJob(activeJobs(this.demands()), queued, capacity, { tasks: byOwner, last: this.lastOwner });
      const record = next && next.priority === priority && this.create(next.job, capacity);
      if (!record) return;
      this.lastOwner = next.owner;
      countWaiting(record);
      countOwned(record.job, 1);
    }
  }

  /** A task of this work, or else of the job's next. */
  private create(job: FarmJob, capacity: Capacity, wanted?: Work): TaskRecord | undefined {
    const work = wanted ?? this.nextSetup(job) ?? job.work?.take(capacity);
    return work && this.tasks.create(job, work, queuePriorityOf(job.usage, capacity.bucketMs));
  }

  private nextSetup(job: FarmJob): Work | undefined {
    const hasTask = (kind: string): boolean => [...this.tasks.of(job)].some(({ task }) => task.kind === kind);
    const kind = SETUP_KINDS.find((kind) => job.lacks(kind) && !hasTask(kind));
    return kind && { kind };
  }

  /** Lazy, since only the first few of thousands are looked at. */
  private *demands(): Generator<Demand & { job: FarmJob }> {
    for (const job of this.ordered) {
      const hasWork = job.work?.hasFreeCells === true || this.nextSetup(job) !== undefined;
      yield { ...job.usage, job, hasWork, taskCount: this.tasks.of(job).size, isOpening: job.lacks("open") };
    }
  }
}

function isOverdue(record: TaskRecord, { threads, bucketMs }: Capacity, now: number): boolean {
  const { task, job, state, since, isSpeculated } = record;
  if (state !== "running" || isSpeculated) return false;
  if (task.kind === "denoise") return isDenoisingStraggler(now - since, areaOf(task.rect), threads, bucketMs);
  const expectedMs = task.kind === "trace" ? (job.work?.expectedMs(task.rect, threads) ?? 0) : bucketMs;
  return isStraggler(now - since - (record.loadsFrame ? 2 * job.loadMs : 0), expectedMs, bucketMs);
}
