import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import type { Blankness } from "@rayfarm/image";
import type { Logger } from "pino";
import type { Clock } from "../clock.js";
import { isFullDisk } from "../http-error.js";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Jobs } from "../jobs/jobs.js";
import type { CompactedFrame } from "../store/frame-store.js";
import type { Store } from "../store/store.js";
import type { FrameSource } from "./frame-encoder.js";
import { PictureThreads } from "./picture-threads.js";

const THREADS = Math.ceil(availableParallelism() / 4);
const RETRY_MS = 2000;

/**
 * Turns each finished frame's buckets into its EXR, and notes whether the picture is black or empty. What is left to do
 * follows from the store, so a restart goes on with it, and the frames of 0.1.0 are converted in the same way.
 */
export class Compactor {
  private readonly threads: PictureThreads;
  /** Jobs that may have such frames. */
  private readonly due = new Set<FarmJob>();
  private readonly underWay = new Map<string, Promise<void>>();
  /** Frames that failed for another reason than room. They keep their buckets, and are tried again at the next start. */
  private readonly givenUp = new Set<string>();
  private running?: Promise<void>;
  private cancelRetry?: () => void;
  private isClosed = false;

  constructor(
    private readonly store: Store,
    private readonly jobs: Jobs,
    private readonly sourceOf: (job: FarmJob, frame: number) => FrameSource,
    private readonly onFullDisk: () => void,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    this.threads = new PictureThreads(store.buckets, THREADS);
    jobs.on("framesDone", (job) => this.wake(job));
    for (const job of jobs.all()) {
      for (const compacted of store.frames.compacted(job.record.serial)) note(job, compacted);
      this.wake(job);
    }
  }

  /** Resolves when the frame is compacted, or cannot be for now. */
  compact(job: FarmJob, frame: number, threads = this.threads): Promise<void> {
    const key = `${job.record.serial} ${frame}`;
    const failed = (err: unknown): void => {
      if (this.isClosed || this.jobs.get(job.record.id) !== job || !this.jobs.isFrameDone(job, frame)) return;
      if (!isFullDisk(err)) {
        this.givenUp.add(key);
        return this.log.warn({ job: job.record.id, frame, err }, "Cannot compact a frame");
      }
      this.onFullDisk();
      this.due.add(job);
      this.cancelRetry ??= this.clock.after(RETRY_MS, () => {
        this.cancelRetry = undefined;
        this.wake(job);
      });
    };
    if (this.givenUp.has(key) || this.isClosed) return Promise.resolve();
    const work =
      this.underWay.get(key) ??
      this.convert(job, frame, threads)
        .catch(failed)
        .finally(() => this.underWay.delete(key));
    this.underWay.set(key, work);
    return work;
  }

  /** Whether a finished frame is black or empty. It does not wait for the frame's EXR. */
  async judge(job: FarmJob, source: FrameSource, threads: PictureThreads): Promise<Blankness | undefined> {
    const { serial, frame } = source;
    if (this.store.frames.isCompacted({ job: serial, frame })) return job.blanks.get(frame);
    const blankness = await threads.run((thread) => thread.judge(source));
    if (blankness) this.jobs.noteBlank(job, frame, blankness);
    return blankness;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.cancelRetry?.();
    await this.threads.close();
    await Promise.all([this.running, ...this.underWay.values()]);
  }

  private get mayGoOn(): boolean {
    return !this.isClosed && !this.cancelRetry;
  }

  private wake(job: FarmJob): void {
    this.due.add(job);
    if (this.running || !this.mayGoOn) return;
    this.running = this.run().catch((err: unknown) => this.log.warn({ err }, "Cannot compact frames"));
  }

  private async run(): Promise<void> {
    try {
      // Whoever woke it is still in the middle of noting a frame.
      await Promise.resolve();
      for (const job of this.due) {
        if (!this.mayGoOn) break;
        this.due.delete(job);
        const frames = this.store.frames.uncompacted(job.record.serial).values();
        const work = async (): Promise<void> => {
          for (const frame of frames) if (this.mayGoOn) await this.compact(job, frame);
        };
        await Promise.all(Array.from({ length: THREADS }, work));
        if (!this.mayGoOn) this.due.add(job);
      }
    } finally {
      this.running = undefined;
    }
  }

  private async convert(job: FarmJob, frame: number, threads: PictureThreads): Promise<void> {
    const { folder, frames } = this.store;
    const place = { job: job.record.serial, frame };
    if (!this.jobs.isFrameDone(job, frame) || frames.isCompacted(place)) return;
    const [source, { version }] = [this.sourceOf(job, frame), job.record];
    const blankness = await this.judge(job, source, threads);

    if (!existsSync(folder.exr(place.job, frame))) {
      const draft = folder.scratchFile();
      try {
        const written = await threads.run((thread) => thread.encode(source, { type: "exr", half: false }, draft));
        if (!written) throw Object.assign(new Error("There is no room for the EXR."), { code: "ENOSPC" });
        // A job of another version starts over when it is resumed.
        if (job.record.version !== version) return;
        await frames.install(place, draft);
      } finally {
        await rm(draft, { force: true });
      }
    }
    note(job, await frames.markCompacted(place, blankness ?? ""));
    this.log.debug({ job: job.record.id, frame }, "Frame compacted");
  }
}

function note(job: FarmJob, { frame, bytes, blankness }: CompactedFrame): void {
  job.pixelBytes.delete(frame);
  job.compactedBytes += bytes;
  if (blankness) job.blanks.set(frame, blankness);
}
