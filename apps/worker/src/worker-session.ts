import { EventEmitter, once, setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { FarmError, VERSION } from "@rayfarm/protocol/client";
import { SILENT_LEASES } from "@rayfarm/protocol/worker";
import type { Failure, HeartbeatReply, JoinReply, Task, WorkerClient } from "@rayfarm/protocol/worker";
import type { Logger } from "pino";
import { failureOf, type Executor, type Outcome } from "./executor.js";
import type { RunningWorker } from "./options.js";
import { TaskSource, type LockedTask } from "./task-source.js";
import { backOff, MUST_JOIN, retryUntilAvailable, unlessAborted } from "./retry.js";

/** One being traced, the next, and one more while an upload is slow. */
const MOST_HELD = 3;

const UPLOAD_ATTEMPTS = 3;
const DAMAGED_UPLOAD = 422;
const LEAVE_MS = 1000;

export interface SessionSettings {
  name: string;
  threads: number;
  memoryBytes: number;
  /** Used in place of the coordinator's address for Redis. */
  redis?: string;
  /** Called each time the coordinator answers. */
  onContact?: () => void;
}

interface Held {
  lock: LockedTask;
  controller: AbortController;
  /** What the coordinator said to run under the lock, once it has. */
  task?: Task;
}

/** A worker's dealings with the farm, from joining to leaving: one loop of heartbeats, and one of tasks. */
export class WorkerSession implements RunningWorker {
  readonly stopped: Promise<void>;
  private readonly stopping = new AbortController();
  private readonly held = new Map<string, Held>();
  private readonly changes = new EventEmitter();
  private source?: TaskSource;
  private isConnected = false;
  private mode: HeartbeatReply["mode"] = "work";

  constructor(
    private readonly settings: SessionSettings,
    private readonly client: WorkerClient,
    private readonly executor: Executor,
    private readonly log: Logger,
  ) {
    const { signal } = this.stopping;
    setMaxListeners(0, signal);
    this.stopped = Promise.race([this.stayJoined(signal), this.takeTasks(signal), this.awaitDrained(signal)])
      .catch((error: unknown) => {
        if (!signal.aborted) throw error;
      })
      .finally(() => this.leave());
  }

  close(): Promise<void> {
    this.stopping.abort();
    this.executor.close();
    return this.stopped.catch(() => {});
  }

  private async stayJoined(signal: AbortSignal): Promise<never> {
    const proof = await this.executor.prove().catch((cause: unknown) => {
      throw new FarmError("broken", `This machine fails its test render. ${failureOf(cause).message}`, { cause });
    });
    const { name, threads, memoryBytes, redis } = this.settings;
    let lastProblem: string | undefined;
    for (;;) {
      try {
        const tasks = this.started();
        const terms = await this.client.join({ name, threads, memoryBytes, version: VERSION, proof, tasks }, signal);
        this.log.info({ threads }, "Joined the farm");
        lastProblem = undefined;
        await this.sendHeartbeats({ ...terms, redis: redis ?? terms.redis }, signal);
      } catch (error) {
        if (!(error instanceof FarmError) || error.kind === "unauthorized") throw error;
        if (error.kind === "rejected" && error.status !== MUST_JOIN) throw error;
        this.isConnected = false;
        if (error.message !== lastProblem) this.log.warn(`${error.message} Trying again until it works.`);
        lastProblem = error.message;
        await backOff(signal);
      }
    }
  }

  private async sendHeartbeats(terms: JoinReply, signal: AbortSignal): Promise<never> {
    if (!isDeepStrictEqual(terms, this.source?.terms)) {
      this.source?.close();
      this.source = new TaskSource(terms, this.log);
    }
    for (this.isConnected = true; ;) {
      this.changes.emit("change");
      this.settings.onContact?.();
      const tasks = this.started().map(({ id }) => id);
      const beat = { tasks, jobs: this.executor.loaded, mode: this.mode, problem: this.source?.problem };
      const { abort, unload, mode } = await this.client.heartbeat(beat, {
        signal,
        silenceMs: SILENT_LEASES * terms.leaseMs,
      });
      for (const [id, { lock, controller }] of this.held) {
        if (abort.includes(id) || unload.includes(lock.task.job)) controller.abort();
      }
      for (const job of unload) this.executor.unload(job);
      if (mode !== this.mode) this.log.info({ mode }, "The coordinator changed this worker's mode");
      this.mode = mode;
    }
  }

  private async takeTasks(signal: AbortSignal): Promise<never> {
    const isReady = (): boolean =>
      !signal.aborted && this.isConnected && this.mode === "work" && this.held.size < MOST_HELD;
    for (;;) {
      await this.until(isReady, signal);
      const lock = await this.source?.next().catch(() => backOff(signal));
      if (lock) await new Promise<void>((wantNext) => void this.perform(lock, wantNext));
    }
  }

  private async awaitDrained(signal: AbortSignal): Promise<void> {
    await this.until(() => this.mode === "draining" && this.held.size === 0, signal);
  }

  /** Never rejects. It calls `wantNext`, perhaps more than once, when the next task should be fetched. */
  private async perform(lock: LockedTask, wantNext: () => void): Promise<void> {
    const { task } = lock;
    const earlier = this.held.get(task.id);
    if (earlier) {
      // Its lock lapsed while Redis was away, and it has come back to the worker that is still on it.
      void earlier.lock.release();
      earlier.lock = lock;
      await this.client.start(task.id, earlier.controller.signal).catch(() => {});
      return wantNext();
    }
    const held: Held = { lock, controller: new AbortController() };
    const { signal } = held.controller;
    this.held.set(task.id, held);
    const reply = await this.client.start(task.id, signal).catch(() => undefined);
    held.task = reply?.task;
    const failure = held.task && (await this.attempt(held.task, signal, wantNext));
    if (this.stopping.signal.aborted) return;

    // A bad scene has failed its job, and a bad machine says nothing about the task: only a crash costs an attempt.
    const isForOthers =
      !reply || reply.decision === "return" || failure?.blame === "worker" || failure?.blame === "memory";
    if (isForOthers) void held.lock.release();
    else if (failure?.blame === "crash") void held.lock.fail(failure.message);
    else held.lock.complete();
    this.held.delete(task.id);
    this.changes.emit("change");
    // Let a healthy worker be the one to take it next.
    if (isForOthers || failure?.blame === "crash") await backOff(this.stopping.signal).catch(() => {});
    wantNext();
  }

  /** Runs a task and delivers its result. One that is aborted has not failed. */
  private async attempt(task: Task, signal: AbortSignal, wantNext: () => void): Promise<Failure | undefined> {
    const fields = { job: task.job, frame: "frame" in task ? task.frame : undefined, bucket: task.id };
    try {
      this.log.debug({ ...fields, task }, "Task started");
      const outcome = await this.executor.run(task, { signal, onNearlyDone: wantNext });
      if ("rect" in task) wantNext();
      await this.deliver(task, outcome, signal);
      this.log.debug({ ...fields, task }, "Task acknowledged");
      return undefined;
    } catch (error) {
      if (signal.aborted || this.stopping.signal.aborted) return undefined;
      const failure = failureOf(error);
      this.log.warn({ ...fields, blame: failure.blame, reason: failure.message }, "Task failed");
      await retryUntilAvailable(() => this.client.fail(task, failure, signal), signal).catch(() => {});
      return failure;
    }
  }

  private async deliver(task: Task, outcome: Outcome, signal: AbortSignal): Promise<void> {
    if (!outcome) return;
    if ("kind" in outcome) return retryUntilAvailable(() => this.client.report(task, outcome, signal), signal);
    for (let attempt = 1; "rect" in task; attempt++) {
      try {
        return await retryUntilAvailable(() => this.client.upload(task, outcome, signal), signal);
      } catch (error) {
        if (!(error instanceof FarmError && error.status === DAMAGED_UPLOAD && attempt < UPLOAD_ATTEMPTS)) throw error;
      }
    }
  }

  private started(): Task[] {
    return [...this.held.values()].flatMap(({ task, controller }) => (task && !controller.signal.aborted ? task : []));
  }

  private async until(isReady: () => boolean, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    while (!isReady()) await once(this.changes, "change", { signal });
  }

  private async leave(): Promise<void> {
    this.stopping.abort();
    const held = [...this.held.values()];
    for (const { controller } of held) controller.abort();
    this.executor.close();
    const deadline = AbortSignal.timeout(LEAVE_MS);
    await Promise.allSettled([
      this.isConnected && this.client.leave(deadline),
      ...held.map(({ lock }) => unlessAborted(lock.release(), deadline)),
    ]);
    this.source?.close();
    this.log.info("Worker stopped");
  }
}
