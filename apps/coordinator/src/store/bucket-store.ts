import { open } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import type { Rect } from "@rayfarm/protocol";
import type { BucketTask } from "@rayfarm/protocol/worker";
import type { Database } from "./database.js";
import { syncFolder, type DataFolder } from "./folder.js";

export interface BucketRecord {
  kind: BucketTask["kind"];
  rect: Rect;
  /** How many numbers a pixel has. Absent in the buckets of 0.1.0. */
  channels?: number;
  ms: number;
  /** The camera samples that were traced for it. */
  samples?: number;
  threads: number;
  worker: string;
}

export interface StoredBucket extends BucketRecord {
  /** Rises in the order of storing. */
  id: number;
  /** In bytes, into the frame's file. */
  offset: number;
}

/** `job` is a serial. */
export interface FramePlace {
  job: number;
  frame: number;
}

/** When buckets come faster than one write takes, waiting this long for more saves most of the cost of writing. */
const GATHER_MS = 10;

interface Arrival {
  job: number;
  frame: number;
  info: BucketRecord;
  pixels: Uint8Array;
  resolve: () => void;
  reject: (error: unknown) => void;
}

/**
 * Finished buckets. Pixels reach the disk before the row that points at them, so a crash leaves at worst some bytes
 * that nothing points at. Buckets may overlap, since they then agree.
 */
export class BucketStore {
  private arrivals: Arrival[] = [];
  private isWriting = false;
  private readonly unsettled = new Set<Promise<void>>();

  constructor(
    private readonly folder: DataFolder,
    private readonly database: Database,
  ) {}

  /** Resolves once it is durable. Those that arrive while the disk is busy share the next wait for it. */
  add(job: number, frame: number, info: BucketRecord, pixels: Uint8Array): Promise<void> {
    const written = new Promise<void>((resolve, reject) => {
      this.arrivals.push({ job, frame, info, pixels, resolve, reject });
    });
    this.unsettled.add(written);
    if (!this.isWriting) void this.writeAll();
    return written.finally(() => this.unsettled.delete(written));
  }

  /** Resolves when the buckets that have arrived so far are written, or have failed. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.unsettled);
  }

  list(job: number, frame: number, after = 0, limit = -1): StoredBucket[] {
    // One string crosses from SQLite much sooner than many rows.
    const [json] = this.database.column<string>(
      `SELECT '[' || coalesce(group_concat('{"id":' || id || ',' || substr(bucket, 2)), '') || ']'
       FROM (SELECT id, bucket FROM buckets WHERE job = ? AND frame = ? AND id > ? ORDER BY id LIMIT ?)`,
      job,
      frame,
      after,
      limit,
    );
    return JSON.parse(json) as StoredBucket[];
  }

  doneFrames(job: number): number[] {
    return this.database.column<number>("SELECT frame FROM done_frames WHERE job = ? ORDER BY frame", job);
  }

  unfinishedFrames(job: number): number[] {
    return this.database.column<number>(
      "SELECT frame FROM buckets WHERE job = ? EXCEPT SELECT frame FROM done_frames WHERE job = ?",
      job,
      job,
    );
  }

  isDone(job: number, frame: number): boolean {
    return this.database.column("SELECT 1 FROM done_frames WHERE job = ? AND frame = ?", job, frame).length > 0;
  }

  markDone(job: number, frame: number): void {
    this.database.run("REPLACE INTO done_frames VALUES (?, ?)", job, frame);
  }

  /** What the job's own buckets cost. */
  totals(job: number): { workerMs: number; samplesTraced: number } {
    return this.database.rows<{ workerMs: number; samplesTraced: number }>(
      `SELECT total(bucket ->> 'ms') AS workerMs, total(bucket ->> 'samples') AS samplesTraced
       FROM buckets WHERE job = ? AND bucket ->> 'isShared' IS NULL`,
      job,
    )[0];
  }

  /** Notes that job `to` has been given the file of another's finished frame. */
  copy(from: FramePlace, to: FramePlace): void {
    this.database.transaction(() => {
      this.database.run("DELETE FROM buckets WHERE job = ? AND frame = ?", to.job, to.frame);
      this.database.run(
        `INSERT INTO buckets (job, frame, bucket)
         SELECT ?, ?, json_set(bucket, '$.isShared', 1) FROM buckets WHERE job = ? AND frame = ? ORDER BY id`,
        to.job,
        to.frame,
        from.job,
        from.frame,
      );
      this.markDone(to.job, to.frame);
    });
  }

  private async writeAll(): Promise<void> {
    this.isWriting = true;
    while (this.arrivals.length > 0) {
      const byFile = new Map<string, Arrival[]>();
      for (const arrival of this.arrivals.splice(0)) {
        const path = this.folder.pixels(arrival.job, arrival.frame);
        (byFile.get(path) ?? byFile.set(path, []).get(path))?.push(arrival);
      }
      await Promise.all(
        [...byFile].map(([path, batch]) =>
          this.write(path, batch).then(
            () => batch.forEach(({ resolve }) => resolve()),
            (error: unknown) => batch.forEach(({ reject }) => reject(error)),
          ),
        ),
      );
      if (this.arrivals.length > 0) await setTimeout(GATHER_MS);
    }
    this.isWriting = false;
  }

  private async write(path: string, batch: Arrival[]): Promise<void> {
    const file = await open(path, "a", 0o600);
    try {
      const { size } = await file.stat();
      try {
        const parts = batch.map(({ pixels }) => pixels);
        const { bytesWritten } = await file.writev(parts);
        if (bytesWritten < parts.reduce((sum, part) => sum + part.length, 0)) {
          throw Object.assign(new Error(`Only part of a bucket fitted in ${path}.`), { code: "ENOSPC" });
        }
        await Promise.all([file.datasync(), size === 0 && syncFolder(this.folder.job(batch[0].job))]);
        this.index(batch, size);
      } catch (error) {
        await file.truncate(size).catch(() => {});
        throw error;
      }
      await this.database.sync();
    } finally {
      await file.close();
    }
  }

  private index(batch: Arrival[], start: number): void {
    this.database.transaction(() => {
      let offset = start;
      for (const { job, frame, info, pixels } of batch) {
        const bucket = JSON.stringify({ ...info, offset });
        this.database.run("INSERT INTO buckets (job, frame, bucket) VALUES (?, ?, ?)", job, frame, bucket);
        offset += pixels.length;
      }
    });
  }
}
