import { open, type FileHandle } from "node:fs/promises";
import { FarmError } from "@rayfarm/protocol/client";
import Sqlite from "libsql";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS jobs (serial INTEGER PRIMARY KEY, record TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS specs (job INTEGER PRIMARY KEY, spec TEXT NOT NULL, frames TEXT);
  CREATE TABLE IF NOT EXISTS job_assets (job INTEGER, hash TEXT, PRIMARY KEY (job, hash)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS jobs_by_asset ON job_assets (hash);
  CREATE TABLE IF NOT EXISTS done_frames (job INTEGER, frame INTEGER, PRIMARY KEY (job, frame)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS buckets (
    id INTEGER PRIMARY KEY, job INTEGER NOT NULL, frame INTEGER NOT NULL, bucket TEXT NOT NULL
  );
  CREATE INDEX IF NOT EXISTS buckets_by_frame ON buckets (job, frame);
  CREATE TABLE IF NOT EXISTS frame_keys (
    job INTEGER, frame INTEGER, key TEXT NOT NULL, picture TEXT, PRIMARY KEY (job, frame)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS frames_by_key ON frame_keys (key);
  CREATE INDEX IF NOT EXISTS frames_by_picture ON frame_keys (picture);
  CREATE TABLE IF NOT EXISTS frame_metadata (
    job INTEGER, frame INTEGER, camera TEXT NOT NULL, namesHash TEXT NOT NULL, PRIMARY KEY (job, frame)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS matte_names (job INTEGER, hash TEXT, names TEXT NOT NULL, PRIMARY KEY (job, hash));
  CREATE TABLE IF NOT EXISTS compacted_frames (
    job INTEGER, frame INTEGER, bytes INTEGER NOT NULL, blankness TEXT NOT NULL, PRIMARY KEY (job, frame)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS users (name TEXT PRIMARY KEY, tokenHash TEXT NOT NULL, createdAt INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS sessions (hash TEXT PRIMARY KEY, user TEXT NOT NULL, expiresAt INTEGER NOT NULL);
`;

type Value = string | number;

/**
 * SQLite, held by one coordinator at a time. A commit outlasts the process at once, and a power cut after `sync`,
 * which waits for the disk off the event loop.
 */
export class Database {
  private readonly statements = new Map<string, Sqlite.Statement<Value[]>>();

  private constructor(
    private readonly sqlite: Sqlite.Database,
    private readonly log: FileHandle,
  ) {}

  static async open(path: string): Promise<Database> {
    const sqlite = new Sqlite(path);
    try {
      sqlite.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL");
      sqlite.exec(`PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = ${8 << 20}; ${SCHEMA}`);
      return new Database(sqlite, await open(`${path}-wal`, "r+"));
    } catch (cause) {
      sqlite.close();
      if ((cause as { code?: string }).code !== "SQLITE_BUSY") throw cause;
      throw new FarmError("rejected", `Another coordinator is using ${path}. Stop it, or choose another --data.`);
    }
  }

  run(sql: string, ...values: Value[]): void {
    this.prepared(sql).run(...values);
  }

  rows<Row>(sql: string, ...values: Value[]): Row[] {
    return this.prepared(sql).all(...values) as Row[];
  }

  /** The first column of each row. */
  column<T extends Value | null>(sql: string, ...values: Value[]): T[] {
    return this.rows<Record<string, T>>(sql, ...values).map((row) => Object.values(row)[0]);
  }

  transaction(work: () => void): void {
    this.sqlite.exec("BEGIN");
    try {
      work();
      this.sqlite.exec("COMMIT");
    } catch (error) {
      // A full disk rolls back by itself, and a second rollback would hide that error.
      if (this.sqlite.inTransaction) this.sqlite.exec("ROLLBACK");
      throw error;
    }
  }

  sync(): Promise<void> {
    return this.log.datasync();
  }

  note(key: string): string | undefined {
    return this.column<string>("SELECT value FROM notes WHERE key = ?", key)[0];
  }

  setNote(key: string, value: string): void {
    this.run("REPLACE INTO notes VALUES (?, ?)", key, value);
  }

  async close(): Promise<void> {
    await this.log.close();
    try {
      // Prepared statements keep the connection until they are collected, so give up the lock by hand.
      this.sqlite.exec("PRAGMA journal_mode = DELETE; PRAGMA locking_mode = NORMAL; SELECT count(*) FROM notes");
    } catch {
      // On a full disk the log stays, and the next start reads it.
    }
    this.sqlite.close();
  }

  private prepared(sql: string): Sqlite.Statement<Value[]> {
    const statement = this.statements.get(sql) ?? this.sqlite.prepare<Value[]>(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
