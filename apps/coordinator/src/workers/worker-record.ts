import type { HeartbeatReply } from "@rayfarm/protocol/worker";

/** A worker, as the coordinator sees it. Its tasks are in the `TaskTable`. */
export class WorkerRecord {
  lastSeenAt: number;
  /** When its connection dropped, unless it has called since. */
  hungUpAt?: number;
  isLost = false;
  isDraining = false;
  /** Until when, and over which job. */
  setAside?: { until: number; job: string };
  failuresInARow = 0;
  lastFailure?: string;
  /** What it says keeps it from working. */
  problem?: string;

  /** The tasks that it has yet to be told to drop. */
  readonly aborts = new Set<string>();
  /** The jobs whose scenes it may have loaded. */
  loaded = new Set<string>();
  /** Answers the heartbeat that is being held. */
  wake?: () => void;

  bucketsDone = 0;
  /** Of its latest buckets. */
  samplesPerSecond = 0;

  constructor(
    readonly id: string,
    readonly name: string,
    readonly threads: number,
    readonly joinedAt: number,
    readonly memoryBytes = Infinity,
  ) {
    this.lastSeenAt = joinedAt;
  }

  get mode(): HeartbeatReply["mode"] {
    if (this.isDraining) return "draining";
    return this.setAside ? "set-aside" : "work";
  }

  get takesWork(): boolean {
    return !this.isLost && this.mode === "work";
  }

  abort(task: string): void {
    this.aborts.add(task);
    this.wake?.();
  }

  countBucket(samples: number, ms: number): void {
    this.bucketsDone++;
    this.failuresInARow = 0;
    this.lastFailure = undefined;
    if (samples === 0) return;
    const rate = (1000 * samples) / Math.max(ms, 1);
    this.samplesPerSecond = this.samplesPerSecond === 0 ? rate : (this.samplesPerSecond + rate) / 2;
  }
}
