import type { WorkerState } from "@rayfarm/protocol";
import type { Orders } from "@rayfarm/protocol/worker";
import type { Assignment } from "./assignment.js";

/** A worker, as the coordinator sees it. */
export class Member {
  readonly joinedAt = Date.now();
  lastSeenAt = Date.now();
  /** It is lost if it stays silent until then. */
  deadline = Infinity;
  isLost = false;
  isDraining = false;
  /** While it is set aside: until when, and over which job. */
  rest?: { until: number; job: string };
  failuresInARow = 0;
  lastFailure?: string;
  /** What it says keeps it from working. */
  complaint?: string;

  readonly assignments = new Set<Assignment>();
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
  ) {}

  get mode(): Orders["mode"] {
    if (this.isDraining) return "drain";
    return this.rest ? "rest" : "work";
  }

  get takesWork(): boolean {
    return !this.isLost && this.mode === "work";
  }

  get state(): WorkerState {
    if (this.isLost) return "lost";
    if (this.isDraining) return "draining";
    if (this.rest) return "set-aside";
    return this.assignments.size > 0 ? "busy" : "idle";
  }
}
