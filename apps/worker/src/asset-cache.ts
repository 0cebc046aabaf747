import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readdir, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hashSchema } from "@rayfarm/protocol";
import { FarmError, measure } from "@rayfarm/protocol/node";
import type { WorkerClient } from "@rayfarm/protocol/worker";
import { TaskError } from "./executor.js";
import { retryUntilAvailable } from "./retry.js";

const DOWNLOAD_ATTEMPTS = 3;

/** An unfinished download this old belongs to no living worker. */
const ABANDONED_MS = 3_600_000;

/** Only these are ever deleted, whatever else the folder holds. */
const OWN_FILE = /^[0-9a-f]{64}(\.[\w-]+\.part)?$/;

/** Files from the coordinator, named by their hashes. Several workers may share the folder. */
export class AssetCache {
  private readonly folder: string;

  constructor(
    cache: string,
    private readonly maxBytes: number,
    private readonly client: Pick<WorkerClient, "asset">,
  ) {
    this.folder = join(cache, "assets");
  }

  /** Where the file lies, fetching it if need be. Whoever reads it checks it, and asks to `refetch` a damaged one. */
  async path(hash: string, { refetch, signal }: { refetch: boolean; signal: AbortSignal }): Promise<string> {
    const path = join(this.folder, hashSchema.parse(hash));
    // The time says which files were used last.
    const now = new Date();
    const isThere =
      !refetch &&
      (await utimes(path, now, now).then(
        () => true,
        () => false,
      ));
    if (!isThere) await this.download(hash, path, signal);
    return path;
  }

  /** Deletes the files that were used longest ago until the rest fit, but none that is `inUse`. */
  async trim(inUse: ReadonlySet<string>): Promise<void> {
    const files = [];
    for (const name of await readdir(this.folder)) {
      const info = OWN_FILE.test(name) && (await stat(join(this.folder, name)).catch(() => undefined));
      if (info) files.push({ name, bytes: info.size, usedAt: info.mtimeMs });
    }
    let excess = files.reduce((sum, { bytes }) => sum + bytes, -this.maxBytes);
    for (const { name, bytes, usedAt } of files.sort((a, b) => a.usedAt - b.usedAt)) {
      const isNeedless = name.endsWith(".part") ? Date.now() - usedAt > ABANDONED_MS : excess > 0 && !inUse.has(name);
      if (!isNeedless) continue;
      await rm(join(this.folder, name), { force: true });
      excess -= bytes;
    }
  }

  private async download(hash: string, path: string, signal: AbortSignal): Promise<void> {
    const draft = `${path}.${randomUUID()}.part`;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    try {
      for (let attempt = 0; attempt < DOWNLOAD_ATTEMPTS; attempt++) {
        await retryUntilAvailable(async () => writeFile(draft, await this.client.asset(hash, signal)), signal);
        const found = await measure(createReadStream(draft, { highWaterMark: 1 << 20 }));
        if (found.hash === hash) return await rename(draft, path);
      }
    } catch (error) {
      if (!(error instanceof FarmError && error.status === 404)) throw error;
    } finally {
      await rm(draft, { force: true });
    }
    const message = `The coordinator's copy of the file ${hash} is lost or damaged. Remove the job and submit it again.`;
    throw new TaskError({ blame: "scene", message });
  }
}
