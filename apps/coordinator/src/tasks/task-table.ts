import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import type { SetupTask, Task } from "@rayfarm/protocol/worker";
import type { Bucket } from "@rayfarm/render/steps";
import type { Logger } from "pino";
import type { Clock } from "../clock.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { WorkerRecord } from "../workers/worker-record.js";
import { nextTaskState, type RetryReason, type TaskEvent, type TaskState } from "./task-state.js";

export type Work = Bucket | Pick<SetupTask, "kind">;

interface Entry {
  task: Task;
  job: FarmJob;
  /** In BullMQ, where lower goes first. */
  queuePriority: number;
  state: TaskState;
  /** When it entered that state. */
  since: number;
  /** There while it is running. */
  worker?: WorkerRecord;
  /** Its cells have been given to other tasks too. */
  isSpeculated: boolean;
  /** Until then it may be given other cells of its job. */
  hasStarted: boolean;
  /** Its worker had another frame loaded. */
  loadsFrame?: boolean;
  /** One entry for each crash. */
  crashedOn: WorkerRecord[];
}

export type TaskRecord = Readonly<Entry>;

type IndexKey = FarmJob | TaskState | WorkerRecord | `${number}/${number}`;

const frameKey = ({ record }: FarmJob, frame: number): IndexKey => `${record.serial}/${frame}`;

const NONE: ReadonlySet<TaskRecord> = new Set();

/**
 * The tasks that have not ended, and the one owner of their states. It lives in memory: after a restart the stored
 * buckets say what is left, and workers say what they hold.
 */
export class TaskTable extends EventEmitter<{
  retried: [RetryReason];
  /** With the worker that must drop it, if it was running. */
  withdrawn: [TaskRecord, WorkerRecord | undefined];
}> {
  private readonly byId = new Map<string, Entry>();
  /** Each task is listed under its job, its state, any worker, and a bucket under its frame. */
  private readonly index = new Map<IndexKey, Set<Entry>>();
  /** Keeps ids apart from those that an earlier run left in Redis. */
  private readonly run = randomBytes(3).toString("hex");
  private serial = 0;

  constructor(
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    super();
  }

  get(id: string): TaskRecord | undefined {
    return this.byId.get(id);
  }

  /** The tasks of a job, on a worker or in a state, oldest first. */
  of(key: FarmJob | WorkerRecord | TaskState): ReadonlySet<TaskRecord> {
    return this.index.get(key) ?? NONE;
  }

  bucketsOf(job: FarmJob, frame: number): ReadonlySet<TaskRecord> {
    return this.index.get(frameKey(job, frame)) ?? NONE;
  }

  /** How many wait for a worker. */
  get waiting(): number {
    return this.of("pending").size + this.of("queued").size;
  }

  /** A bucket's cells must have been taken from the job's grid. `id` is for a task of an earlier run. */
  create(job: FarmJob, work: Work, queuePriority: number, id = this.newId(job, work)): TaskRecord {
    const task = { ...work, id, job: job.record.id };
    const since = this.clock.now();
    const entry: Entry = {
      task,
      job,
      queuePriority,
      state: "pending",
      since,
      isSpeculated: false,
      hasStarted: false,
      crashedOn: [],
    };
    this.byId.set(id, entry);
    this.list(job, entry);
    if ("rect" in task) this.list(frameKey(job, task.frame), entry);
    this.list(entry.state, entry);
    return entry;
  }

  enqueued(record: TaskRecord): void {
    this.transition(record, "enqueued");
  }

  start(record: TaskRecord, worker: WorkerRecord): void {
    const { job, task } = record;
    if (!this.transition(record, "started", worker)) return;
    Object.assign(record, {
      hasStarted: true,
      loadsFrame: "rect" in task && job.holders.frameOf(worker) !== task.frame,
    });
    if ("rect" in task) job.holders.hold(worker, task.frame, record.since);
    this.log.debug(logFieldsOf(record), "Task started");
  }

  /** Gives a task that has never started these cells, which have been taken from the grid, and frees its own. */
  reassign(record: TaskRecord, bucket: Bucket): void {
    freeCells(record);
    this.replaceTask(record, { ...record.task, ...bucket });
  }

  /** Two tasks that have never started trade their cells. */
  swap(a: TaskRecord, b: TaskRecord): void {
    const tasks = [
      { ...b.task, id: a.task.id },
      { ...a.task, id: b.task.id },
    ];
    [a, b].forEach((record, index) => this.replaceTask(record, tasks[index]));
  }

  complete(record: TaskRecord): void {
    this.transition(record, "completed");
  }

  withdraw(record: TaskRecord): void {
    const { worker } = record;
    if (this.transition(record, "withdrawn")) this.emit("withdrawn", record, worker);
  }

  retry(record: TaskRecord, reason: RetryReason): void {
    const fields = logFieldsOf(record);
    if (!this.transition(record, reason)) return;
    this.log.info({ ...fields, reason }, "Task taken back");
    this.emit("retried", reason);
  }

  /** Frees its cells for other tasks while it goes on. */
  speculate({ task }: TaskRecord): void {
    const entry = this.byId.get(task.id);
    if (!entry) return;
    freeCells(entry);
    entry.isSpeculated = true;
  }

  /** The only place where a task's state changes. False if the event does not apply. */
  private transition(record: TaskRecord, event: TaskEvent, worker?: WorkerRecord): boolean {
    const entry = this.byId.get(record.task.id);
    const state = entry === record && nextTaskState(record.state, event);
    if (!entry || !state) return false;

    this.unlist(entry.state, entry);
    if (entry.worker) this.unlist(entry.worker, entry);
    Object.assign(entry, { state, worker, since: this.clock.now() });
    if (state === "done" || state === "withdrawn") {
      this.byId.delete(entry.task.id);
      this.unlist(entry.job, entry);
      if ("rect" in entry.task) this.unlist(frameKey(entry.job, entry.task.frame), entry);
      freeCells(entry);
    } else {
      this.list(state, entry);
      if (worker) this.list(worker, entry);
    }
    return true;
  }

  private replaceTask(entry: Entry, task: Entry["task"]): void {
    if ("rect" in entry.task) this.unlist(frameKey(entry.job, entry.task.frame), entry);
    entry.task = task;
    if ("rect" in task) this.list(frameKey(entry.job, task.frame), entry);
  }

  private newId({ record }: FarmJob, work: Work): string {
    return `${record.id}-${"rect" in work ? "bucket" : work.kind}-${this.run}${(this.serial++).toString(36)}`;
  }

  private list(key: IndexKey, entry: Entry): void {
    this.index.set(key, (this.index.get(key) ?? new Set<Entry>()).add(entry));
  }

  private unlist(key: IndexKey, entry: Entry): void {
    const entries = this.index.get(key);
    if (entries?.delete(entry) && entries.size === 0) this.index.delete(key);
  }
}

/** Whatever a task has not finished can be cut into tasks again. A speculated one has given its cells up already. */
function freeCells({ task, job, isSpeculated }: TaskRecord): void {
  if ("rect" in task && !isSpeculated) job.work?.gridOf(task)?.release(task.rect);
}

/** What log lines about a task carry. */
export function logFieldsOf({ task, worker }: Pick<TaskRecord, "task" | "worker">): Record<string, unknown> {
  return { job: task.job, frame: "frame" in task ? task.frame : undefined, bucket: task.id, worker: worker?.name };
}
