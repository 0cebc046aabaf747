import { EventEmitter } from "node:events";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { Failure, Task, Verdict } from "@rayfarm/protocol/worker";
import type { Logger } from "pino";
import type { Capacity } from "../jobs/bucket-sizer.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Jobs } from "../jobs/jobs.js";
import { logFieldsOf, type Assignment } from "./assignment.js";
import { Failures } from "./failures.js";
import { isBucket, Ledger } from "./ledger.js";
import type { Member } from "./member.js";
import type { Roster } from "./roster.js";
import { Scheduler } from "./scheduler.js";
import type { TaskQueue } from "./task-queue.js";

const TICK_MS = 100;
const REDIS_RETRY_MS = 250;
const AUDITS_PER_LEASE = 5;

/** A long queue can wait a little for its refill, which then takes more tasks to Redis in one trip. */
const SLACK_MS_PER_TASK = 0.05;
const MOST_SLACK_MS = 50;

/** After a restart, workers get this share of a lease to say what they hold before it is issued to others. */
const REJOIN_SHARE = 0.1;

export type RetryReason = "failed" | "worker-lost" | "worker-left" | "dropped" | "queue-lost";

/** Keeps the queue filled, and gets back every task that a worker or Redis loses. */
export class Dispatcher extends EventEmitter<{ retried: [RetryReason] }> {
  readonly ledger: Ledger;
  readonly scheduler: Scheduler;
  private readonly failures: Failures;
  private readonly timers: NodeJS.Timeout[];
  private readonly quietUntil: number;
  private isRanked = false;
  /** The refill that is under way or last ended, and the one that waits for it. */
  private current = Promise.resolve();
  private next?: Promise<void>;

  constructor(
    private readonly jobs: Jobs,
    private readonly roster: Roster,
    private readonly queue: TaskQueue,
    private readonly bucketMs: number,
    private readonly log: Logger,
  ) {
    super();
    this.ledger = new Ledger(queue, bucketMs);
    this.scheduler = new Scheduler(this.ledger);
    this.failures = new Failures(jobs, roster, log);
    const wasRendering = jobs.all().some(({ record }) => record.state === "rendering");
    this.quietUntil = wasRendering ? Date.now() + REJOIN_SHARE * roster.leaseMs : 0;

    jobs.on("rescheduled", (job) => this.reschedule(job));
    roster.on("gone", (worker, how) => {
      for (const assignment of worker.assignments) {
        this.retry(assignment, `worker-${how}`);
        if (how === "lost") this.failures.lost(assignment, worker);
      }
    });
    this.timers = [
      setInterval(() => {
        roster.sweep(Date.now());
        void this.refill();
      }, TICK_MS),
      setInterval(() => void this.audit(), roster.leaseMs / AUDITS_PER_LEASE),
    ];
  }

  capacity(): Capacity & { idle: number } {
    let workers = 0;
    let threads = 0;
    let idle = 0;
    for (const member of this.roster.all()) {
      if (!member.takesWork) continue;
      workers++;
      threads += member.threads;
      if (member.assignments.size === 0) idle++;
    }
    return { workers, idle, threads: threads / workers || 1, bucketMs: this.bucketMs };
  }

  /** Resolves when the queue has been topped up. Calls that come close together share one trip to Redis. */
  refill(): Promise<void> {
    this.next ??= this.current.then(async () => {
      const slackMs = Math.floor(Math.min(MOST_SLACK_MS, this.ledger.queued.size * SLACK_MS_PER_TASK));
      await (slackMs > 0 ? setTimeout(slackMs) : setImmediate());
      this.next = undefined;
      await (this.current = this.topUp());
    });
    return this.next;
  }

  claim(worker: Member, id: string): Verdict {
    const verdict = this.ledger.claim(id, worker);
    const assignment = this.ledger.get(id);
    if (verdict === "go" && assignment) {
      const { job, task } = assignment;
      this.log.debug(logFieldsOf(assignment), "Task started");
      if (isBucket(task) && !job.pace.isStarted) job.pace.mark(job.record.progress);
      this.jobs.begin(job);
      void this.refill();
    }
    return verdict;
  }

  adopt(worker: Member, tasks: Task[]): void {
    for (const task of tasks) {
      const job = this.jobs.get(task.job);
      if (job) this.ledger.adopt(job, task, worker);
    }
    void this.refill();
  }

  /** Takes back the tasks that a worker no longer says it holds. A fresh one may have crossed its heartbeat. */
  reconcile(worker: Member, held: string[]): void {
    for (const assignment of worker.assignments) {
      const isFresh = Date.now() - assignment.since < this.roster.leaseMs / 2;
      if (!isFresh && !held.includes(assignment.task.id)) this.retry(assignment, "dropped");
    }
  }

  fail(worker: Member, id: string, failure: Failure): void {
    const assignment = this.ledger.get(id);
    if (assignment?.worker !== worker) return;
    this.retry(assignment, "failed");
    this.failures.failed(assignment, worker, failure);
  }

  close(): void {
    this.timers.forEach(clearInterval);
  }

  private reschedule(job: FarmJob): void {
    for (const assignment of job.assignments) {
      const isMisplaced = !assignment.worker && assignment.rank !== this.ledger.rankOf(job);
      if (!job.isRunnable || isMisplaced) this.ledger.withdraw(assignment);
    }
    this.isRanked = false;
    void this.refill();
  }

  private retry(assignment: Assignment, reason: RetryReason): void {
    this.ledger.close(assignment);
    this.log.info({ ...logFieldsOf(assignment), reason }, "Task taken back");
    this.emit("retried", reason);
    void this.refill();
  }

  private async topUp(): Promise<void> {
    const capacity = this.capacity();
    if (!this.isRanked) this.scheduler.rank(this.jobs.all(), capacity);
    this.isRanked = true;
    if (!this.queue.isConnected || Date.now() < this.quietUntil) return;
    const issued = this.scheduler.refill(capacity, capacity.idle);
    if (issued.length === 0) return;
    try {
      await this.queue.add(issued);
    } catch {
      for (const assignment of issued) if (!assignment.worker) this.ledger.close(assignment);
      await setTimeout(REDIS_RETRY_MS);
    }
  }

  /** A task that is neither in Redis nor claimed, twice running, went with Redis's memory or with a worker. */
  private async audit(): Promise<void> {
    this.isRanked = false;
    this.jobs.recover();
    this.queue.recheck();
    const expected = [...this.ledger.queued];
    const waiting = expected.length > 0 && (await this.queue.waitingIds().catch(() => undefined));
    if (!waiting) return;
    for (const assignment of expected) {
      const unseen = this.ledger.queued.has(assignment) && !waiting.has(assignment.task.id);
      if (unseen && assignment.unseen) this.retry(assignment, "queue-lost");
      assignment.unseen = unseen;
    }
  }
}
