import type { Tile } from "@rayfarm/core/tile";
import type { Assignment } from "../dispatch/assignment.js";
import type { JobRecord } from "../store/job-store.js";
import type { JobWork } from "./job-work.js";
import { Pace } from "./pace.js";

/** A job's stored record, and what the coordinator knows of it only while it runs. */
export class FarmJob {
  /** There from when the job's settings are known until it ends. */
  work?: JobWork;
  /** `wanted` once someone has looked at the job. */
  preview?: "wanted" | Tile;
  /** Its tasks that are queued or running. */
  readonly assignments = new Set<Assignment>();
  /** The workers that have stored a bucket of it. */
  readonly servedBy = new Set<string>();
  readonly pace = new Pace();
  /** When a worker last started or finished one of its tasks. */
  activeAt = 0;

  constructor(public record: JobRecord) {}

  get isRunnable(): boolean {
    return this.record.state === "queued" || this.record.state === "rendering";
  }

  /** Notes that its pictures have changed. The clock keeps revisions rising across a restart. */
  revise(): void {
    this.record.revision = Math.max(this.record.revision + 1, Date.now());
  }
}
