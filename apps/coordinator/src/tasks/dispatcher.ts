import type { Heartbeat, StartReply, Task } from "@rayfarm/protocol/worker";
import { sleep, type Clock } from "../clock.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Jobs } from "../jobs/jobs.js";
import type { Capacity } from "../scheduling/bucket-size.js";
import { queuePriorityOf } from "../scheduling/fair-share.js";
import { shouldLeaveToOthers } from "../scheduling/placement.js";
import type { WorkerRecord } from "../workers/worker-record.js";
import type { WorkerRegistry } from "../workers/worker-registry.js";
import type { Failures } from "./failures.js";
import { fitToWorker, isAboutToGetWork } from "./frame-affinity.js";
import { Planner } from "./planner.js";
import type { TaskQueue } from "./task-queue.js";
import type { TaskTable } from "./task-table.js";

const TICK_MS = 100;
const REDIS_RETRY_MS = 250;
const RECONCILES_PER_LEASE = 3;

/** A long queue can wait a little for its refill, which then takes more tasks to Redis in one trip. */
const SLACK_MS_PER_TASK = 0.05;
const MOST_SLACK_MS = 50;

/** After a restart, workers get this long to say what they hold before it is given to others. */
const REJOIN_MS = 1000;

/** How long a start may be held back, and how often it looks again meanwhile. A worker waits twice as long. */
const MOST_HOLD_MS = 3000;
const HOLD_STEP_MS = 5;

export interface DispatcherParts {
  jobs: Jobs;
  tasks: TaskTable;
  registry: WorkerRegistry;
  queue: Pick<TaskQueue, "isConnected" | "add" | "remove" | "promote" | "contents" | "recheck" | "onStalled">;
  failures: Failures;
  clock: Clock;
}

/** Keeps BullMQ's queue filled, and the task table in step with what BullMQ and the workers do. */
export class Dispatcher {
  readonly planner: Planner;
  private readonly stopTimers: (() => void)[];
  private readonly quietUntil: number;
  private isOrdered = false;
  /** As of the last top-up: counting the workers for every bucket would cost a large farm dearly. */
  private planned?: Capacity;
  /** The refill that is under way or last ended, and the one that waits for it. */
  private current = Promise.resolve();
  private next?: Promise<void>;

  constructor(
    private readonly parts: DispatcherParts,
    private readonly bucketMs: number,
  ) {
    const { jobs, tasks, registry, queue, clock } = parts;
    this.planner = new Planner(tasks);
    const wasRendering = jobs.all().some(({ record }) => record.state === "rendering");
    this.quietUntil = wasRendering ? clock.now() + REJOIN_MS : 0;

    jobs.on("rescheduled", (job) => this.reschedule(job));
    jobs.on("frameDropped", (job, frame) => {
      for (const record of tasks.bucketsOf(job, frame)) tasks.withdraw(record);
    });
    tasks.on("withdrawn", ({ task }, worker) => (worker ? worker.abort(task.id) : queue.remove(task.id)));
    queue.onStalled((id) => {
      // It may have started again before this news came.
      const record = tasks.get(id);
      if (record && !this.isFresh(record.since)) tasks.retry(record, "worker-lost");
    });
    registry.on("left", (worker) => {
      for (const record of tasks.of(worker)) tasks.retry(record, "worker-left");
    });
    // BullMQ cannot see these stall: a worker that reaches only Redis keeps its locks, and an emptied Redis has none.
    registry.on("silent", (worker) => {
      for (const record of tasks.of(worker)) {
        tasks.retry(record, "worker-lost");
        tasks.withdraw(record);
      }
    });
    this.stopTimers = [
      clock.every(TICK_MS, () => void this.refill()),
      clock.every(registry.leaseMs / RECONCILES_PER_LEASE, () => void this.reconcile()),
    ];
  }

  capacity(): Capacity {
    const available = this.parts.registry.available();
    const threads = available.reduce((sum, worker) => sum + worker.threads, 0) / available.length || 1;
    const idle = available.filter((worker) => this.parts.tasks.of(worker).size === 0).length;
    const memoryBytes = available.reduce((most, worker) => Math.max(most, worker.memoryBytes), 0) || undefined;
    return { workers: available.length, idle, threads, memoryBytes, bucketMs: this.bucketMs };
  }

  /** Resolves when the queue has been topped up. Calls that come close together share one trip to Redis. */
  refill(): Promise<void> {
    const { tasks, clock } = this.parts;
    this.next ??= this.current.then(async () => {
      await sleep(clock, Math.floor(Math.min(MOST_SLACK_MS, tasks.waiting * SLACK_MS_PER_TASK)));
      this.next = undefined;
      await (this.current = this.topUp());
    });
    return this.next;
  }

  /** A worker has taken a task's lock, and asks what to run. */
  async answer(worker: WorkerRecord, id: string): Promise<StartReply> {
    const { tasks, clock } = this.parts;
    for (const until = clock.now() + MOST_HOLD_MS; clock.now() < until; await sleep(clock, HOLD_STEP_MS)) {
      const record = tasks.get(id);
      if (!record || !isAboutToGetWork(tasks, record, worker)) break;
    }
    const decision = this.start(worker, id);
    return { decision, task: decision === "run" ? tasks.get(id)?.task : undefined };
  }

  start(worker: WorkerRecord, id: string): StartReply["decision"] {
    const { jobs, tasks, registry, clock } = this.parts;
    const record = tasks.get(id);
    if (!record) return "skip";
    const { job, task, crashedOn } = record;
    void this.refill();
    if (record.worker !== worker && job.storedPartOf(task) !== "none") {
      tasks.withdraw(record);
      return "skip";
    }
    if (!worker.takesWork) return "return";
    if (worker.memoryBytes < job.neededBytes) {
      if (job.neededBytes <= (this.capacity().memoryBytes ?? 0)) return "return";
      this.isOrdered = false;
      tasks.withdraw(record);
      return "skip";
    }
    const healthy =
      crashedOn.length > 0
        ? registry.available().filter(({ problem, memoryBytes }) => !problem && memoryBytes >= job.neededBytes)
        : [];
    if (shouldLeaveToOthers(worker, crashedOn, healthy)) return "return";
    if (!fitToWorker(tasks, record, worker, () => this.planned ?? this.capacity(), clock.now())) return "return";
    tasks.start(record, worker);
    worker.loaded.add(task.job);
    jobs.start(job, record.task.kind);
    return "run";
  }

  /** Takes a joining worker's word for the tasks that an earlier run gave it. Its heartbeat is told of unwanted ones. */
  adopt(worker: WorkerRecord, held: Task[]): void {
    const { jobs, tasks } = this.parts;
    for (const task of held) {
      const job = jobs.get(task.job);
      if (tasks.get(task.id) || !job?.isRunnable || job.storedPartOf(task) === "all") continue;
      if ("rect" in task) job.work?.gridOf(task)?.reserve(task.rect);
      tasks.start(tasks.create(job, task, queuePriorityOf(job.usage, this.bucketMs), task.id), worker);
    }
    void this.refill();
  }

  /** Compares what a worker holds with the table. One whose task has merely stalled goes on: it may still be first. */
  compare(worker: WorkerRecord, beat: Heartbeat): void {
    const { tasks } = this.parts;
    worker.loaded = new Set(beat.jobs);
    for (const record of tasks.of(worker)) {
      worker.loaded.add(record.task.job);
      if (!beat.tasks.includes(record.task.id) && !this.isFresh(record.since)) tasks.retry(record, "dropped");
    }
    for (const id of beat.tasks) if (!tasks.get(id)) worker.abort(id);
  }

  close(): void {
    for (const stop of this.stopTimers) stop();
  }

  /** News that was sent before a task started may arrive for this long. */
  private isFresh(since: number): boolean {
    return this.parts.clock.now() - since < this.parts.registry.leaseMs / 2;
  }

  private reschedule(job: FarmJob): void {
    const { tasks } = this.parts;
    const queuePriority = queuePriorityOf(job.usage, this.bucketMs);
    for (const record of tasks.of(job)) {
      const isMisplaced = record.state !== "running" && record.queuePriority !== queuePriority;
      if (!job.isRunnable || isMisplaced) tasks.withdraw(record);
    }
    this.isOrdered = false;
    void this.refill();
  }

  private async topUp(): Promise<void> {
    const { jobs, tasks, queue, clock } = this.parts;
    const capacity = (this.planned = this.capacity());
    if (!this.isOrdered) this.planner.order(jobs.all(), capacity);
    this.isOrdered = true;
    if (!queue.isConnected || clock.now() < this.quietUntil) return;
    this.planner.plan(capacity, clock.now());
    const pending = [...tasks.of("pending")];
    if (pending.length === 0) return;
    try {
      await queue.add(pending);
      for (const record of pending) tasks.enqueued(record);
    } catch {
      // They stay pending. Adding one that did arrive a second time does nothing.
      await sleep(clock, REDIS_RETRY_MS);
    }
  }

  /** Rebuilds what Redis has lost, and learns which tasks BullMQ has given up on. */
  private async reconcile(): Promise<void> {
    const { jobs, tasks, queue, failures } = this.parts;
    this.isOrdered = false;
    jobs.recover();
    queue.recheck();
    const expected = [...tasks.of("queued")];
    const contents = await queue.contents().catch(() => undefined);
    if (!contents) return;
    for (const { id, ...ending } of contents.failed) {
      const record = tasks.get(id);
      if (record) failures.exhausted(record, ending);
      queue.remove(id);
    }
    // BullMQ times a back-off by the clock of the worker that began it, which may be hours ahead of the others'.
    for (const id of contents.delayed) if (!this.isFresh(tasks.get(id)?.since ?? -Infinity)) queue.promote(id);
    for (const record of expected) if (!contents.ids.has(record.task.id)) tasks.retry(record, "queue-lost");
  }
}
