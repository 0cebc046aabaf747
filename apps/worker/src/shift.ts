import { EventEmitter, once, setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { FarmError, VERSION } from "@rayfarm/protocol/client";
import type { JoinReply, Orders, Task, WorkerClient } from "@rayfarm/protocol/worker";
import type { Logger } from "pino";
import { failureOf, type Executor, type Outcome } from "./executor.js";
import type { RunningWorker } from "./options.js";
import { TaskSource, type Ticket } from "./task-source.js";
import { MUST_JOIN, pause, persist } from "./waiting.js";

/** One being traced, the next, and one more while an upload is slow. */
const MOST_HELD = 3;

const UPLOAD_ATTEMPTS = 3;
const DAMAGED_UPLOAD = 422;
const FAREWELL_MS = 1000;

export interface ShiftSettings {
  name: string;
  threads: number;
  /** Used in place of the coordinator's address for Redis. */
  redis?: string;
  /** Called each time the coordinator answers. */
  onContact?: () => void;
}

interface Held {
  task: Task;
  controller: AbortController;
  isClaimed: boolean;
}

/** A worker's dealings with the farm, from joining to leaving: one loop of heartbeats, and one of tasks. */
export class Shift implements RunningWorker {
  readonly stopped: Promise<void>;
  private readonly stopping = new AbortController();
  private readonly held = new Set<Held>();
  private readonly changes = new EventEmitter();
  private source?: TaskSource;
  private isConnected = false;
  private mode: Orders["mode"] = "work";

  constructor(
    private readonly settings: ShiftSettings,
    private readonly client: WorkerClient,
    private readonly executor: Executor,
    private readonly log: Logger,
  ) {
    const { signal } = this.stopping;
    setMaxListeners(0, signal);
    this.stopped = Promise.race([this.keepInTouch(signal), this.takeTasks(signal), this.awaitDrained(signal)])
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

  private async keepInTouch(signal: AbortSignal): Promise<never> {
    const proof = await this.executor.prove().catch((cause: unknown) => {
      throw new FarmError("broken", `This machine fails its test render. ${failureOf(cause).message}`, { cause });
    });
    const { name, threads, redis } = this.settings;
    let lastComplaint: string | undefined;
    for (;;) {
      try {
        const tasks = this.claimed();
        const terms = await this.client.join({ name, threads, version: VERSION, proof, tasks }, signal);
        this.log.info({ threads }, "Joined the farm");
        lastComplaint = undefined;
        await this.followOrders({ ...terms, redis: redis ?? terms.redis }, signal);
      } catch (error) {
        if (!(error instanceof FarmError) || error.kind === "unauthorized") throw error;
        if (error.kind === "rejected" && error.status !== MUST_JOIN) throw error;
        this.isConnected = false;
        if (error.message !== lastComplaint) this.log.warn(`${error.message} Trying again until it works.`);
        lastComplaint = error.message;
        await pause(signal);
      }
    }
  }

  private async followOrders(terms: JoinReply, signal: AbortSignal): Promise<never> {
    if (!isDeepStrictEqual(terms, this.source?.terms)) {
      this.source?.close();
      this.source = new TaskSource(terms, this.log);
    }
    for (this.isConnected = true; ;) {
      this.changes.emit("change");
      this.settings.onContact?.();
      const tasks = this.claimed().map(({ id }) => id);
      const beat = { tasks, jobs: this.executor.loaded, mode: this.mode, problem: this.source?.problem };
      const { abort, unload, mode } = await this.client.heartbeat(beat, { signal, silenceMs: terms.leaseMs });
      for (const { task, controller } of this.held) {
        if (abort.includes(task.id) || unload.includes(task.job)) controller.abort();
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
      let next = await this.source?.next().catch(() => pause(signal));
      while (next) {
        const ticket: Ticket = next;
        await new Promise<void>((wantNext) => void this.perform(ticket, wantNext));
        // Its tracing is all but done. From here to its upload, the coordinator's lease alone covers it.
        if (!isReady()) {
          ticket.finish();
          break;
        }
        next = await ticket.exchange();
      }
    }
  }

  private async awaitDrained(signal: AbortSignal): Promise<void> {
    await this.until(() => this.mode === "drain" && this.held.size === 0, signal);
  }

  /** Never rejects. It calls `wantNext`, perhaps more than once, when the next task should be fetched. */
  private async perform(ticket: Ticket, wantNext: () => void): Promise<void> {
    const { task } = ticket;
    const held = { task, controller: new AbortController(), isClaimed: false };
    const { signal } = held.controller;
    this.held.add(held);
    const verdict = await this.client.claim(task.id, signal).catch(() => "return");
    let hasFailed = false;
    if (verdict === "go") {
      held.isClaimed = true;
      hasFailed = !(await this.attempt(task, signal, wantNext));
    }
    if (verdict === "return") ticket.giveBack();
    this.held.delete(held);
    this.changes.emit("change");
    // Let a healthy worker be the one to take it next.
    if (hasFailed || verdict === "return") await pause(this.stopping.signal).catch(() => {});
    wantNext();
  }

  /** False if it failed. */
  private async attempt(task: Task, signal: AbortSignal, wantNext: () => void): Promise<boolean> {
    const fields = { job: task.job, frame: "frame" in task ? task.frame : undefined, bucket: task.id };
    try {
      this.log.debug({ ...fields, task }, "Task started");
      const outcome = await this.executor.run(task, { signal, onNearlyDone: wantNext });
      if ("rect" in task) wantNext();
      await this.deliver(task, outcome, signal);
      this.log.debug({ ...fields, task }, "Task acknowledged");
      return true;
    } catch (error) {
      if (signal.aborted || this.stopping.signal.aborted) return true;
      const failure = failureOf(error);
      this.log.warn({ ...fields, blame: failure.blame, reason: failure.message }, "Task failed");
      await persist(() => this.client.fail(task, failure, signal), signal).catch(() => {});
      return failure.blame === "scene";
    }
  }

  private async deliver(task: Task, outcome: Outcome, signal: AbortSignal): Promise<void> {
    if ("kind" in outcome) return persist(() => this.client.report(task, outcome, signal), signal);
    for (let attempt = 1; "rect" in task; attempt++) {
      try {
        return await persist(() => this.client.upload(task, outcome.pixels, outcome.ms, signal), signal);
      } catch (error) {
        if (!(error instanceof FarmError && error.status === DAMAGED_UPLOAD && attempt < UPLOAD_ATTEMPTS)) throw error;
      }
    }
  }

  private claimed(): Task[] {
    return [...this.held].filter((held) => held.isClaimed && !held.controller.signal.aborted).map(({ task }) => task);
  }

  private async until(isReady: () => boolean, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    while (!isReady()) await once(this.changes, "change", { signal });
  }

  private async leave(): Promise<void> {
    this.stopping.abort();
    for (const { controller } of this.held) controller.abort();
    this.executor.close();
    if (this.isConnected) await this.client.leave(AbortSignal.timeout(FAREWELL_MS)).catch(() => {});
    this.source?.close();
    this.log.info("Worker stopped");
  }
}
