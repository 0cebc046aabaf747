import { truncate } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import type { Rect } from "@rayfarm/protocol";
import type { BucketTask } from "@rayfarm/protocol/worker";
import { appendDurably } from "./append.js";
import type { Database } from "./database.js";
import type { DataFolder } from "./folder.js";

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

/** Buckets that have been appended to one file, from `start` on. */
interface Appended {
  path: string;
  start: number;
  batch: Arrival[];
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
      const appended = await Promise.all([...byFile].map(([path, batch]) => append(path, batch)));
      await this.commit(appended.filter((file) => file !== undefined));
      if (this.arrivals.length > 0) await setTimeout(GATHER_MS);
    }
    this.isWriting = false;
  }

  /** Group commit: one transaction and one wait for the disk, however many frames the buckets belong to. */
  private async commit(files: Appended[]): Promise<void> {
    const arrivals = files.flatMap(({ batch }) => batch);
    let isIndexed = false;
    try {
      this.database.transaction(() => files.forEach((file) => this.index(file)));
      isIndexed = true;
      await this.database.sync();
      for (const { resolve } of arrivals) resolve();
    } catch (error) {
      if (!isIndexed) await Promise.allSettled(files.map(({ path, start }) => truncate(path, start)));
      for (const { reject } of arrivals) reject(error);
    }
  }

  private index({ start, batch }: Appended): void {
    let offset = start;
    for (const { job, frame, info, pixels } of batch) {
      const bucket = JSON.stringify({ ...info, offset });
      this.database.run("INSERT INTO buckets (job, frame, bucket) VALUES (?, ?, ?)", job, frame, bucket);
      offset += pixels.length;
    }
  }
}

/** A file that fails rejects only its own buckets. */
async function append(path: string, batch: Arrival[]): Promise<Appended | undefined> {
  try {
    const parts = batch.map(({ pixels }) => pixels);
    return { path, start: await appendDurably(path, parts), batch };
  } catch (error) {
    for (const { reject } of batch) reject(error);
    return undefined;
  }
}
