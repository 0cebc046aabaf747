import { mkdir, readdir, rename, rm } from "node:fs/promises";
import type { JobSettings, JobSpec, JobState } from "@rayfarm/protocol";
import { formatFrames, parseFrames } from "@rayfarm/scene/settings";
import type { AssetStore } from "./asset-store.js";
import type { Database } from "./database.js";
import { syncFolder, type DataFolder } from "./folder.js";

export interface JobRecord {
  /** Names its rows and its folder. A job that is removed and submitted again has the same id and a new serial. */
  serial: number;
  id: string;
  /** The same for jobs that differ only in their frame lists. */
  sceneKey: string;
  version: string;
  /** Absent in the jobs of 0.1.0. */
  build?: string;
  name: string;
  /** Absent for the farm's own token. */
  owner?: string;
  keepSeconds?: number;
  notify?: string;
  /** The `endedAt` that was last posted there. */
  notifiedOf?: number;
  priority: number;
  bucket?: number;
  state: JobState;
  error: string | null;
  /** The error lies in its scene, so this version would fail in the same way again. */
  isSceneAtFault?: boolean;
  settings: JobSettings | null;
  /** In stops; null until it is known. */
  exposure: number | null;
  frameCount: number;
  framesDone: number;
  coverFrame: number | null;
  progress: number;
  workerMs: number;
  samplesTraced?: number;
  /** With the reason of the lowest. */
  failed?: { frames: number[]; reason: string; isSceneAtFault: boolean };
  revision: number;
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
}

const FRAME_TABLES = ["buckets", "done_frames", "frame_keys", "frame_metadata", "matte_names", "compacted_frames"];

/** A job exists while both its row and its folder do. */
export class JobStore {
  private lastSerial = 0;

  constructor(
    private readonly folder: DataFolder,
    private readonly database: Database,
    private readonly assets: AssetStore,
  ) {}

  /** Also finishes any submission or removal that a crash cut short. */
  async load(): Promise<JobRecord[]> {
    const folders = new Set((await readdir(this.folder.jobs)).filter((name) => /^\d+$/.test(name)).map(Number));
    const records: JobRecord[] = [];
    for (const json of this.database.column<string>("SELECT record FROM jobs ORDER BY serial")) {
      const record = JSON.parse(json) as JobRecord;
      this.lastSerial = record.serial;
      if (folders.delete(record.serial)) records.push(record);
      else await this.remove(record.serial);
    }
    for (const serial of folders) await this.remove(serial);
    return records;
  }

  async create(fields: Omit<JobRecord, "serial">, spec: JobSpec): Promise<JobRecord> {
    const record = { ...fields, serial: ++this.lastSerial };
    await mkdir(this.folder.job(record.serial), { mode: 0o700 });
    await syncFolder(this.folder.jobs);
    this.database.transaction(() => {
      this.save(record);
      this.database.run("INSERT INTO specs (job, spec) VALUES (?, ?)", record.serial, JSON.stringify(spec));
      for (const { hash } of spec.files)
        this.database.run("REPLACE INTO job_assets VALUES (?, ?)", record.serial, hash);
    });
    await this.database.sync();
    return record;
  }

  save(record: JobRecord): void {
    this.database.run("REPLACE INTO jobs VALUES (?, ?)", record.serial, JSON.stringify(record));
  }

  spec(serial: number): JobSpec {
    return JSON.parse(this.database.column<string>("SELECT spec FROM specs WHERE job = ?", serial)[0]) as JobSpec;
  }

  frames(serial: number): number[] {
    const [list] = this.database.column<string | null>("SELECT frames FROM specs WHERE job = ?", serial);
    return list ? parseFrames(list) : [];
  }

  setFrames(serial: number, frames: readonly number[]): void {
    this.database.run("UPDATE specs SET frames = ? WHERE job = ?", formatFrames(frames), serial);
  }

  /** Forgets all that was rendered for a job. */
  async clear(serial: number): Promise<void> {
    this.deleteRows(serial, FRAME_TABLES);
    await this.database.sync();
    for (const name of await readdir(this.folder.job(serial)))
      await rm(`${this.folder.job(serial)}/${name}`, { force: true });
  }

  /** Files go before rows, so that it works on a full disk. */
  async remove(serial: number): Promise<void> {
    const doomed = this.folder.scratchFile();
    await rename(this.folder.job(serial), doomed).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    await rm(doomed, { recursive: true, force: true, maxRetries: 3 });
    await this.assets.release(serial);
    this.deleteRows(serial, [...FRAME_TABLES, "job_assets", "specs"]);
    this.database.run("DELETE FROM jobs WHERE serial = ?", serial);
  }

  private deleteRows(serial: number, tables: string[]): void {
    this.database.transaction(() => {
      for (const table of tables) this.database.run(`DELETE FROM ${table} WHERE job = ?`, serial);
    });
  }
}
