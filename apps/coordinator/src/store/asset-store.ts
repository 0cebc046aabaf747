import { createHash } from "node:crypto";
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Asset } from "@rayfarm/protocol";
import { HttpError } from "../http-error.js";
import type { Database } from "./database.js";
import type { DataFolder } from "./folder.js";

/** How long a file is kept for a submission that never came. */
const UNCLAIMED_MS = 24 * 3_600_000;

/** Uploaded files, each named by its SHA-256. */
export class AssetStore {
  constructor(
    private readonly folder: DataFolder,
    private readonly database: Database,
    readonly maxBytes: number,
  ) {}

  path(hash: string): string {
    return join(this.folder.assets, hash);
  }

  async missing(hashes: readonly string[]): Promise<string[]> {
    const found = await Promise.all(hashes.map((hash) => stat(this.path(hash)).catch(() => undefined)));
    return hashes.filter((_, index) => !found[index]);
  }

  checkSize(bytes: number): void {
    if (bytes <= this.maxBytes) return;
    const limit = this.maxBytes.toLocaleString("en-US");
    throw new HttpError(
      413,
      `A file is over this farm's limit of ${limit} bytes. The coordinator's --max-upload sets it.`,
    );
  }

  async add(chunks: AsyncIterable<Uint8Array>, expectedHash?: string): Promise<Asset> {
    const asset = { hash: "", bytes: 0 };
    await this.folder.write(() => this.path(asset.hash), this.checked(chunks, asset, expectedHash));
    return asset;
  }

  /** Deletes the files that no other job names. */
  async release(serial: number): Promise<void> {
    const own = this.database.column<string>(
      `SELECT hash FROM job_assets AS own WHERE job = ?
       AND NOT EXISTS (SELECT 1 FROM job_assets WHERE hash = own.hash AND job != own.job)`,
      serial,
    );
    for (const hash of own) await rm(this.path(hash), { force: true });
  }

  async deleteUnclaimed(): Promise<void> {
    const claimed = new Set(this.database.column<string>("SELECT DISTINCT hash FROM job_assets"));
    for (const hash of await readdir(this.folder.assets)) {
      if (claimed.has(hash) || !/^[0-9a-f]{64}$/.test(hash)) continue;
      if (Date.now() - (await stat(this.path(hash))).mtimeMs > UNCLAIMED_MS) await rm(this.path(hash));
    }
  }

  /** Passes the chunks on, and fills in `asset`. */
  private async *checked(
    chunks: AsyncIterable<Uint8Array>,
    asset: Asset,
    expected?: string,
  ): AsyncIterable<Uint8Array> {
    const hash = createHash("sha256");
    for await (const chunk of chunks) {
      this.checkSize((asset.bytes += chunk.length));
      hash.update(chunk);
      yield chunk;
    }
    asset.hash = hash.digest("hex");
    if (expected !== undefined && asset.hash !== expected) {
      throw new HttpError(422, "An upload does not match its hash. Did the file change while it was sent?");
    }
  }
}
