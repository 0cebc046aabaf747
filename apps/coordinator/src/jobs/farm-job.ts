import type { Tile } from "@rayfarm/core/tile";
import type { SetupTask, Task } from "@rayfarm/protocol/worker";
import type { JobRecord } from "../store/job-store.js";
import { cellCountOf } from "./cell-grid.js";
import type { JobWork } from "./job-work.js";
import { ProgressRate } from "./progress-rate.js";

/** A job's stored record, and what the coordinator knows of it only while it runs. */
export class FarmJob {
  /** There from when the job's settings are known until it ends. */
  work?: JobWork;
  /** `wanted` once someone has looked at the job. */
  preview?: "wanted" | Tile;
  /** The workers that have stored a bucket of it. */
  readonly servedBy = new Set<string>();
  readonly rate = new ProgressRate();
  /** When a worker last started or finished one of its tasks. */
  activeAt = 0;

  /** Only `Jobs` changes the record. */
  constructor(readonly record: Readonly<JobRecord>) {}

  get isRunnable(): boolean {
    return this.record.state === "queued" || this.record.state === "rendering";
  }

  /** Whether it still lacks what this setup task finds. */
  lacks(kind: SetupTask["kind"]): boolean {
    if (kind === "open") return this.record.settings === null;
    return this.work !== undefined && (kind === "meter" ? this.record.exposure === null : this.preview === "wanted");
  }

  /** How much of a task's result it has. Work that is no part of the job counts as all stored. */
  storedPartOf(task: Task): "none" | "some" | "all" {
    if (!("rect" in task)) return this.lacks(task.kind) ? "none" : "all";
    const grid = this.work?.gridOf(task);
    if (!grid?.fits(task.rect)) return "all";
    const done = grid.doneIn(task.rect);
    if (done === 0) return "none";
    return done < cellCountOf(task.rect) ? "some" : "all";
  }
}
