import { statfsSync } from "node:fs";
import { hasEnded, type FarmStatus } from "@rayfarm/protocol";
import { bytesToRender, roomWarnings } from "@rayfarm/render/room";
import { SumsCache } from "@rayfarm/render/sums";
import type { Logger } from "pino";
import type { Clock } from "../clock.js";
import type { Store } from "../store/store.js";
import type { WorkerRegistry } from "../workers/worker-registry.js";
import type { FarmJob } from "./farm-job.js";
import type { Jobs } from "./jobs.js";

const CHECK_MS = 1000;

/** Watches the room on the disk. Sums give way to frames, and a finished job goes only if that was asked for. */
export class DiskSpace {
  readonly sums: SumsCache;
  readonly close: () => void;
  private measured?: { at: number; disk: FarmStatus["disk"] };

  constructor(
    private readonly store: Store,
    private readonly jobs: Jobs,
    private readonly registry: WorkerRegistry,
    private readonly clock: Clock,
    maxSumsBytes: number,
    private readonly log: Logger,
  ) {
    this.sums = new SumsCache(store.folder.sums, maxSumsBytes, () => this.figures().neededBytes);
    void this.sums.trim(maxSumsBytes);
    jobs.on("rescheduled", () => (this.measured = undefined));
    this.close = clock.every(CHECK_MS, () => this.check());
  }

  figures(): FarmStatus["disk"] {
    if (this.measured && this.clock.now() - this.measured.at < CHECK_MS / 4) return this.measured.disk;
    const { bavail, blocks, bsize } = statfsSync(this.store.folder.root);
    const [jobs, workers] = [this.jobs.all(), this.registry.all().length];
    const disk = {
      usedBytes: jobs.reduce((sum, job) => sum + job.bytes, 0),
      sumsBytes: this.sums.knownBytes,
      neededBytes: jobs.reduce((sum, job) => sum + neededBy(job, workers), 0),
      freeBytes: bavail * bsize,
      totalBytes: blocks * bsize,
    };
    this.measured = { at: this.clock.now(), disk };
    return disk;
  }

  warningsFor(job: FarmJob): string[] {
    if (hasEnded(job.record.state)) return [];
    const { neededBytes, freeBytes, sumsBytes } = this.figures();
    const own = neededBy(job, this.registry.all().length);
    return roomWarnings(job.record.name, { own, others: Math.max(0, neededBytes - own), free: freeBytes + sumsBytes });
  }

  /** A write has failed for lack of room, which a quota may cause while the disk has plenty. */
  noteFull(): void {
    if (this.sums.knownBytes > 0) void this.sums.trim(0);
  }

  private check(): void {
    const warn = (err: unknown): void => this.log.warn({ err }, "Cannot tidy the disk");
    for (const job of this.jobs.all()) {
      if ((job.removeAt ?? Infinity) <= this.clock.now()) this.jobs.remove(job).catch(warn);
    }
    try {
      const { neededBytes, freeBytes, sumsBytes } = this.figures();
      if (sumsBytes > 0 && neededBytes > freeBytes) void this.sums.trim();
    } catch (err) {
      warn(err);
    }
  }
}

function neededBy({ record: { settings }, work }: FarmJob, workers: number): number {
  return settings && work ? bytesToRender(settings.render, settings.area, work.framesLeft, workers) : 0;
}
