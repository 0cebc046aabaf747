import { EventEmitter } from "node:events";
import { hasEnded } from "@rayfarm/protocol";
import { SILENT_LEASES, type Heartbeat, type HeartbeatReply, type JoinRequest } from "@rayfarm/protocol/worker";
import { printable } from "@rayfarm/scene/error";
import type { Logger } from "pino";
import type { Clock } from "../clock.js";
import { HttpError } from "../http-error.js";
import type { Jobs } from "../jobs/jobs.js";
import { WorkerHistory } from "./worker-history.js";
import { WorkerRecord } from "./worker-record.js";

const SWEEP_MS = 100;
const LONGEST_POLL_MS = 5000;
const SET_ASIDE_LEASES = 20;

/** How long a lost worker stays in the list. */
const REMEMBERED_MS = 10 * 60_000;

/**
 * The workers: who is there, and what each must be told. A heartbeat is a long poll, which carries what BullMQ has no
 * way to send: stop this task, unload that scene, drain.
 */
export class WorkerRegistry extends EventEmitter<{
  left: [WorkerRecord];
  /** At each sweep, for one that has not called for so long that any lock that it lost has been found. */
  silent: [WorkerRecord];
}> {
  readonly history: WorkerHistory;
  private readonly byId = new Map<string, WorkerRecord>();
  /** Lost ones whose place in the list was taken, until they count as silent. */
  private readonly replaced = new Set<WorkerRecord>();
  private readonly stopSweeping: () => void;

  constructor(
    private readonly jobs: Jobs,
    readonly leaseMs: number,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    super();
    this.history = new WorkerHistory(clock);
    jobs.on("rescheduled", ({ record }) => {
      if (!hasEnded(record.state)) return;
      for (const worker of this.byId.values()) if (worker.loaded.has(record.id)) worker.wake?.();
    });
    this.stopSweeping = clock.every(SWEEP_MS, () => this.sweep());
  }

  all(): WorkerRecord[] {
    return [...this.byId.values()];
  }

  /** Those that take work. */
  available(): WorkerRecord[] {
    return this.all().filter((worker) => worker.takesWork);
  }

  join(request: Pick<JoinRequest, "id" | "name" | "threads"> & Partial<JoinRequest>): WorkerRecord {
    const { id, name, threads, memoryBytes } = request;
    const known = this.byId.get(id);
    const worker = known ?? new WorkerRecord(id, name, threads, this.clock.now(), memoryBytes);
    if (worker.isLost) this.history.note(name, "joined");
    worker.isLost = false;
    // A restarted worker takes its own place in the list.
    for (const other of this.byId.values()) {
      if (other === worker || other.name !== name) continue;
      if (!known && !other.isLost && other.hungUpAt !== undefined) this.lose(other);
      if (other.isLost && this.byId.delete(other.id)) this.replaced.add(other);
    }
    if (!known) this.history.noteNewProcess(name, worker.joinedAt);
    this.byId.set(id, worker);
    this.log.info({ worker: name, threads }, "Worker joined");
    return this.present(id);
  }

  /** The worker that is calling. */
  present(id: string): WorkerRecord {
    const worker = this.byId.get(id);
    if (!worker || worker.isLost) throw new HttpError(410, "This worker must join again.");
    worker.lastSeenAt = this.clock.now();
    worker.hungUpAt = undefined;
    return worker;
  }

  leave(worker: WorkerRecord): void {
    this.byId.delete(worker.id);
    worker.isLost = true;
    worker.wake?.();
    this.history.note(worker.name, "left");
    this.log.info({ worker: worker.name }, "Worker left");
    this.emit("left", worker);
  }

  /** A dead process drops its connection, which tells sooner than silence. A live one calls again at once. */
  noteHangUp(worker: WorkerRecord): void {
    worker.hungUpAt ??= this.clock.now();
  }

  /** Waits until there is news for the worker, or its next heartbeat is due. */
  async poll(worker: WorkerRecord, beat: Heartbeat): Promise<HeartbeatReply> {
    worker.wake?.();
    worker.problem = beat.problem && printable(beat.problem);
    worker.isDraining ||= beat.mode === "draining";
    if (worker.aborts.size === 0 && this.endedJobsOf(worker).length === 0 && worker.mode === beat.mode) {
      await new Promise<void>((resolve) => {
        const cancel = this.clock.after(Math.min(this.leaseMs, LONGEST_POLL_MS), resolve);
        worker.wake = () => {
          cancel();
          resolve();
        };
      });
    }
    const abort = [...worker.aborts];
    worker.aborts.clear();
    return { abort, unload: this.endedJobsOf(worker), mode: worker.mode };
  }

  drain(idOrName: string): WorkerRecord[] {
    const workers = this.all().filter(({ id, name, isLost }) => !isLost && (id === idOrName || name === idOrName));
    if (workers.length === 0) throw new HttpError(404, `There is no worker ${JSON.stringify(idOrName)}.`);
    for (const worker of workers) {
      worker.isDraining = true;
      worker.wake?.();
    }
    return workers;
  }

  setAside(worker: WorkerRecord, job: string): void {
    worker.setAside = { until: this.clock.now() + SET_ASIDE_LEASES * this.leaseMs, job };
    worker.wake?.();
    this.history.note(worker.name, "set-aside");
    this.log.warn({ worker: worker.name, reason: worker.lastFailure }, "Worker set aside");
  }

  /** Its failures were not its own fault. */
  reinstate(worker: WorkerRecord): void {
    worker.setAside = worker.lastFailure = undefined;
    worker.failuresInARow = 0;
    worker.wake?.();
  }

  close(): void {
    this.stopSweeping();
    for (const worker of this.byId.values()) worker.wake?.();
  }

  private lose(worker: WorkerRecord): void {
    worker.isLost = true;
    // One that dies between two heartbeats drops no connection, so its successor may be here first.
    const { name, lastSeenAt } = worker;
    const successor = this.all().find(
      (other) => other !== worker && other.name === name && other.joinedAt > lastSeenAt,
    );
    if (successor && this.byId.delete(worker.id)) {
      this.replaced.add(worker);
      this.history.noteReplaced(name, successor.joinedAt);
    } else this.history.note(name, "lost");
    this.log.warn({ worker: worker.name }, "Worker lost");
  }

  private sweep(): void {
    const now = this.clock.now();
    for (const worker of [...this.byId.values(), ...this.replaced]) {
      const isSilent = now - worker.lastSeenAt > SILENT_LEASES * this.leaseMs;
      if (!worker.isLost && (isSilent || now - (worker.hungUpAt ?? now) > this.leaseMs)) this.lose(worker);
      if (isSilent) {
        this.emit("silent", worker);
        if (!this.replaced.delete(worker) && now - worker.lastSeenAt > REMEMBERED_MS) this.byId.delete(worker.id);
      }
      if (worker.setAside && now > worker.setAside.until) {
        worker.setAside = undefined;
        worker.wake?.();
      }
    }
  }

  private endedJobsOf(worker: WorkerRecord): string[] {
    return [...worker.loaded].filter((id) => hasEnded(this.jobs.get(id)?.record.state ?? "cancelled"));
  }
}
