import { link, open, readdir, rename, rm, stat } from "node:fs/promises";
import type { Blankness, ContentMetadata } from "@rayfarm/image";
import { sha256 } from "@rayfarm/protocol/worker";
import type { BucketStore, FramePlace } from "./bucket-store.js";
import type { Database } from "./database.js";
import { syncFolder, type DataFolder } from "./folder.js";

export interface CompactedFrame {
  frame: number;
  bytes: number;
  blankness: Blankness | "";
}

/** Whole frames: what each holds, which other frame has the same picture, and the EXR that it ends as. */
export class FrameStore {
  constructor(
    private readonly folder: DataFolder,
    private readonly database: Database,
    private readonly buckets: BucketStore,
  ) {}

  keyOf({ job, frame }: FramePlace): string | undefined {
    return this.database.column<string>("SELECT key FROM frame_keys WHERE job = ? AND frame = ?", job, frame)[0];
  }

  /** `picture` stands for the finished pixels. A frame that is given two keys is no longer offered to others. */
  setKey({ job, frame }: FramePlace, key: string, picture: string): void {
    this.database.run(
      "INSERT INTO frame_keys VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET picture = NULL WHERE key != excluded.key",
      job,
      frame,
      key,
      picture,
    );
  }

  /** A job's frames mostly have the same names, which are stored once. */
  setMetadata({ job, frame }: FramePlace, { names, ...camera }: ContentMetadata): void {
    const text = names && JSON.stringify(names);
    const hash = text ? sha256(text) : "";
    if (text) this.database.run("INSERT OR IGNORE INTO matte_names VALUES (?, ?, ?)", job, hash, text);
    this.database.run("REPLACE INTO frame_metadata VALUES (?, ?, ?, ?)", job, frame, JSON.stringify(camera), hash);
  }

  /** The frames of 0.1.0 have none. */
  metadataOf({ job, frame }: FramePlace): ContentMetadata | undefined {
    const [row] = this.database.rows<{ camera: string; names: string | null } | undefined>(
      `SELECT camera, names FROM frame_metadata AS own
       LEFT JOIN matte_names ON matte_names.job = own.job AND hash = namesHash WHERE own.job = ? AND frame = ?`,
      job,
      frame,
    );
    if (!row) return undefined;
    const names = row.names === null ? undefined : (JSON.parse(row.names) as ContentMetadata["names"]);
    return { ...(JSON.parse(row.camera) as ContentMetadata), names };
  }

  /** A finished frame with this picture. */
  find(picture: string): FramePlace | undefined {
    const sql = "SELECT job, frame FROM frame_keys JOIN done_frames USING (job, frame) WHERE picture = ? LIMIT 1";
    return this.database.rows<FramePlace>(sql, picture)[0];
  }

  /** The keys that no other job has. */
  ownKeys(job: number): string[] {
    return this.database.column<string>(
      `SELECT DISTINCT key FROM frame_keys AS own WHERE job = ?
       AND NOT EXISTS (SELECT 1 FROM frame_keys WHERE key = own.key AND job != own.job)`,
      job,
    );
  }

  /** Gives `to` the finished frame `from`. The two share its file until one is removed. */
  async share(from: FramePlace, to: FramePlace): Promise<void> {
    const { folder } = this;
    const linkAs = (kind: "exr" | "pixels"): Promise<void> =>
      link(folder[kind](from.job, from.frame), folder[kind](to.job, to.frame));
    for (const kind of ["exr", "pixels"] as const) await rm(folder[kind](to.job, to.frame), { force: true });
    // It may be compacted in between.
    await linkAs("exr")
      .catch(() => linkAs("pixels"))
      .catch(() => linkAs("exr"));
    await syncFolder(folder.job(to.job));
    if (!this.buckets.isDone(from.job, from.frame)) throw new Error("The frame was removed meanwhile.");
    this.database.run(
      "REPLACE INTO frame_keys SELECT ?, ?, key, picture FROM frame_keys WHERE job = ? AND frame = ?",
      to.job,
      to.frame,
      from.job,
      from.frame,
    );
    const metadata = this.metadataOf(from);
    if (metadata) this.setMetadata(to, metadata);
    this.buckets.copy(from, to);
  }

  uncompacted(job: number): number[] {
    const sql = "SELECT frame FROM done_frames WHERE job = ? EXCEPT SELECT frame FROM compacted_frames WHERE job = ?";
    return this.database.column<number>(sql, job, job);
  }

  isCompacted({ job, frame }: FramePlace): boolean {
    return this.database.column("SELECT 1 FROM compacted_frames WHERE job = ? AND frame = ?", job, frame).length > 0;
  }

  compacted(job: number): CompactedFrame[] {
    return this.database.rows("SELECT frame, bytes, blankness FROM compacted_frames WHERE job = ?", job);
  }

  /** The sizes of the files of buckets, by frame. */
  async pixelBytes(job: number): Promise<Map<number, number>> {
    const frames = (await readdir(this.folder.job(job))).flatMap((name) => /^(\d+)\.pixels$/.exec(name)?.[1] ?? []);
    const sizes = new Map<number, number>();
    for (const frame of frames.map(Number)) sizes.set(frame, (await stat(this.folder.pixels(job, frame))).size);
    return sizes;
  }

  /** The EXR is durable under its name before anything is deleted, so a kill at any point leaves the frame whole. */
  async install({ job, frame }: FramePlace, draft: string): Promise<void> {
    const file = await open(draft, "r+");
    await file.datasync().finally(() => file.close());
    if (!this.buckets.isDone(job, frame)) throw new Error("The frame was removed meanwhile.");
    await rename(draft, this.folder.exr(job, frame));
    await syncFolder(this.folder.job(job));
  }

  /** The buckets' pixels go before the row is written, so that it works on a full disk. Their rows stay. */
  async markCompacted({ job, frame }: FramePlace, blankness: Blankness | ""): Promise<CompactedFrame> {
    await this.buckets.idle();
    const { size: bytes } = await stat(this.folder.exr(job, frame));
    await rm(this.folder.pixels(job, frame), { force: true });
    if (this.buckets.isDone(job, frame)) {
      this.database.run("REPLACE INTO compacted_frames VALUES (?, ?, ?, ?)", job, frame, bytes, blankness);
    }
    return { frame, bytes, blankness };
  }
}
