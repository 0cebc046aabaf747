import type { Tile } from "@rayfarm/core/tile";
import type { Blankness } from "@rayfarm/image";
import type { SetupTask, Task } from "@rayfarm/protocol/worker";
import type { Usage } from "../scheduling/fair-share.js";
import type { JobRecord } from "../store/job-store.js";
import { cellCountOf } from "./cell-grid.js";
import { FrameHolders } from "./frame-holders.js";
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
  /** The threads' time that it has had since the coordinator started, and how fast that grows. */
  threadMs = 0;
  readonly threadRate = new ProgressRate();
  holders = new FrameHolders();
  /** How long a worker last took to load one of its frames. */
  loadMs = 0;
  /** The memory that a worker must have for it, once one has had too little. */
  neededBytes = 0;
  /** Set while its owner has other jobs and shares the farm with other owners. */
  waitsItsTurn = false;
  /** On the disk: its EXRs together, and each other frame's buckets. */
  compactedBytes = 0;
  pixelBytes = new Map<number, number>();
  readonly blanks = new Map<number, Blankness>();
  /** When a worker last started or finished one of its tasks. */
  activeAt = 0;

  /** Only `Jobs` changes the record. */
  constructor(readonly record: Readonly<JobRecord>) {}

  get isRunnable(): boolean {
    return this.record.state === "queued" || this.record.state === "rendering";
  }

  get usage(): Usage {
    const { priority, workerMs, owner } = this.record;
    return { priority, workerMs, owner, waitsItsTurn: this.waitsItsTurn };
  }

  get bytes(): number {
    let bytes = this.compactedBytes;
    for (const frameBytes of this.pixelBytes.values()) bytes += frameBytes;
    return bytes;
  }

  /** Null unless it has ended, and was to be kept only for a while. */
  get removeAt(): number | null {
    const { endedAt, keepSeconds } = this.record;
    return endedAt === null || keepSeconds === undefined ? null : endedAt + 1000 * keepSeconds;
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
