import type { Writable } from "node:stream";
import { hasEnded, type FarmEvent, type FarmSample, type FarmStatus, type Job } from "@rayfarm/protocol";
import type { Clock } from "../clock.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Jobs } from "../jobs/jobs.js";
import type { TaskTable } from "../tasks/task-table.js";
import type { WorkerRegistry } from "../workers/worker-registry.js";
import type { Views } from "./views.js";

const JOB_EVENT_MS = 150;
const STATUS_MS = 2000;
const HISTORY_LENGTH = (30 * 60_000) / STATUS_MS;

/** A listener this far behind is cut off. It starts afresh when it comes back. */
const MOST_BACKLOG_BYTES = 16 << 20;

interface Listener {
  stream: Writable;
  job?: FarmJob;
  workers: boolean;
}

const encode = (event: FarmEvent): string => `data: ${JSON.stringify(event)}\n\n`;

/** Pushes changes as server-sent events, and keeps the history of the farm's load. */
export class Broadcast {
  readonly history: FarmSample[] = [];
  private readonly listeners = new Set<Listener>();
  private readonly changed = new Set<FarmJob>();
  private readonly removed = new Set<FarmJob>();
  /** What listeners were last told. */
  private readonly reasons = new WeakMap<FarmJob, string | null>();
  private workers = new Map<string, string>();
  private readonly stopTimers: (() => void)[];
  private cancelFlush?: () => void;
  private flushedAt = 0;
  private buckets = 0;
  private bucketsPerSecond = 0;

  constructor(
    private readonly views: Views,
    private readonly jobs: Jobs,
    private readonly tasks: TaskTable,
    private readonly registry: WorkerRegistry,
    private readonly clock: Clock,
  ) {
    jobs.on("changed", (job) => this.note(this.changed, job));
    jobs.on("removed", (job) => this.note(this.removed, job));
    this.stopTimers = [clock.every(STATUS_MS, () => this.sample()), clock.every(STATUS_MS / 2, () => this.poll())];
  }

  status(): FarmStatus {
    return this.views.status(this.bucketsPerSecond);
  }

  countBucket(): void {
    this.buckets++;
  }

  add(listener: Listener): void {
    this.listeners.add(listener);
    listener.stream.on("close", () => this.listeners.delete(listener));
    listener.stream.write(`retry: 1000\n${encode({ type: "hello", status: this.status() })}`);
    if (listener.job)
      this.send(listener, encode({ type: "jobs", changed: [this.views.job(listener.job)], removed: [] }));
  }

  close(): void {
    for (const stop of this.stopTimers) stop();
    this.cancelFlush?.();
    for (const { stream } of this.listeners) stream.end();
    this.listeners.clear();
  }

  private note(jobs: Set<FarmJob>, job: FarmJob): void {
    if (this.listeners.size === 0) return;
    jobs.add(job);
    // Someone may be waiting to download a job that has ended.
    const isUrgent = hasEnded(job.record.state);
    if (this.cancelFlush && !isUrgent) return;
    this.cancelFlush?.();
    const delayMs = isUrgent ? 0 : this.flushedAt + JOB_EVENT_MS - this.clock.now();
    this.cancelFlush = this.clock.after(Math.max(1, delayMs), () => this.flush());
  }

  private flush(): void {
    this.cancelFlush = undefined;
    this.flushedAt = this.clock.now();
    const whyWaiting = this.views.waitingReasons();
    const changed = new Map<FarmJob, Job>();
    for (const job of this.changed) {
      if (this.removed.has(job)) continue;
      changed.set(job, this.views.job(job, whyWaiting));
      this.reasons.set(job, whyWaiting(job));
    }
    const removed = [...this.removed].map(({ record }) => record.id).filter((id) => !this.jobs.get(id));
    const everything = encode({ type: "jobs", changed: [...changed.values()], removed });
    for (const listener of this.listeners) {
      const { job } = listener;
      const own = job && changed.get(job);
      if (!job) this.send(listener, everything);
      else if (own) this.send(listener, encode({ type: "jobs", changed: [own], removed: [] }));
      else if (this.removed.has(job))
        this.send(listener, encode({ type: "jobs", changed: [], removed: [job.record.id] }));
    }
    this.changed.clear();
    this.removed.clear();
  }

  /** Finds the changes that no event announces. */
  private poll(): void {
    const whyWaiting = this.views.waitingReasons();
    for (const job of this.jobs.all()) {
      if (!job.isRunnable) continue;
      const reason = whyWaiting(job);
      if (reason !== null && this.tasks.of(job).size === 0) for (const rate of [job.rate, job.threadRate]) rate.reset();
      if (this.reasons.get(job) !== reason) this.note(this.changed, job);
      this.reasons.set(job, reason);
    }

    const watchers = [...this.listeners].filter(({ workers }) => workers);
    if (watchers.length === 0) return;
    const before = this.workers;
    const all = this.registry.all().map((worker) => this.views.worker(worker));
    this.workers = new Map(all.map((worker) => [worker.id, JSON.stringify(worker)]));
    const changed = all.filter(({ id }) => before.get(id) !== this.workers.get(id));
    const removed = [...before.keys()].filter((id) => !this.workers.has(id));
    if (changed.length + removed.length === 0) return;
    const text = encode({ type: "workers", changed, removed });
    for (const watcher of watchers) this.send(watcher, text);
  }

  private sample(): void {
    this.bucketsPerSecond = (1000 * this.buckets) / STATUS_MS;
    this.buckets = 0;
    const status = this.status();
    if (this.history.push(status.load) > HISTORY_LENGTH) this.history.shift();
    const text = encode({ type: "status", status });
    for (const listener of this.listeners) this.send(listener, text);
  }

  private send({ stream }: Listener, text: string): void {
    if (stream.writableLength > MOST_BACKLOG_BYTES) stream.destroy();
    else stream.write(text);
  }
}
