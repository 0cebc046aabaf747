/**
 * The export cache: a folder for each export, of files that are named by their hash, and of records that name them.
 * Every file is renamed into place whole, and a record after what it names, so runs may overlap or be killed.
 */
import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { SceneError } from "../error.js";
import { homePath } from "../home.js";

const DEFAULT_GIB = 8;

/** Where a translation puts its files. */
export interface Store {
  /** Gives the file's name. */
  put(contents: Uint8Array | string, extension: string): string;
}

export const hashOf = (contents: Uint8Array | string): string =>
  createHash("sha256").update(contents).digest("hex").slice(0, 32);

/** A folder's hash goes by its files' names, sizes and times, since a simulation's cache can be huge. */
export async function hashPath(path: string): Promise<string | null> {
  const stats = statOf(path);
  if (stats?.isDirectory()) {
    const names = fs.readdirSync(path, { recursive: true, encoding: "utf8" }).sort();
    return hashOf(JSON.stringify(names.map((name) => [name, stampOf(join(path, name))])));
  }
  if (!stats?.isFile()) return null;
  const hash = createHash("sha256");
  await pipeline(fs.createReadStream(path, { highWaterMark: 1 << 20 }), hash);
  return hash.digest("hex").slice(0, 32);
}

export function statOf(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path);
  } catch {
    return undefined;
  }
}

export function stampOf(path: string): string {
  const stats = statOf(path);
  return `${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
}

const rootFolder = (): string => homePath("exports");

/** What a process has in a folder goes by its id, so that others can tell when it has been left behind. */
const OWNED = /^(?:lease|scratch|partial)-(\d+)/;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** This process's lease for each subject. It keeps only the latest, so that `--watch` does not pin every save. */
const leases = new Map<string, string>();

export class CacheEntry implements Store {
  readonly folder: string;

  /** The entry is not evicted until this process ends, or opens another entry for the same `subject`. */
  constructor(key: unknown, subject: string) {
    this.folder = join(rootFolder(), hashOf(JSON.stringify(key)));
    const lease = join(this.folder, `lease-${process.pid}`);
    try {
      fs.mkdirSync(this.folder, { recursive: true });
      fs.writeFileSync(lease, "");
      fs.utimesSync(this.folder, new Date(), new Date());
    } catch (error) {
      throw unwritable(error);
    }
    const earlier = leases.get(subject);
    leases.set(subject, lease);
    if (earlier !== undefined && ![...leases.values()].includes(earlier)) fs.rmSync(earlier, { force: true });
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  bytes(name: string): Buffer {
    return fs.readFileSync(this.path(name));
  }

  put(contents: Uint8Array | string, extension: string): string {
    const name = hashOf(contents) + extension;
    if (statOf(this.path(name))?.size !== Buffer.byteLength(contents)) this.write(name, contents);
    return name;
  }

  write(name: string, contents: Uint8Array | string): void {
    const partial = this.path(`partial-${process.pid}-${randomUUID()}`);
    try {
      fs.writeFileSync(partial, contents);
      fs.renameSync(partial, this.path(name));
    } catch (error) {
      fs.rmSync(partial, { force: true });
      throw unwritable(error);
    }
  }

  /** Nothing if the record is absent, or a power cut has left it unreadable. */
  record<Value>(name: string): Value | undefined {
    try {
      return JSON.parse(fs.readFileSync(this.path(name), "utf8")) as Value;
    } catch {
      return undefined;
    }
  }

  makeScratch(): string {
    return fs.mkdtempSync(this.path(`scratch-${process.pid}-`));
  }
}

const unwritable = (cause: unknown): SceneError =>
  new SceneError(
    `The export cannot be written to ${rootFolder()} (${(cause as NodeJS.ErrnoException).code}). ` +
      "Make room there, or set RAYFARM_HOME to another folder.",
    { cause },
  );

function limitBytes(): number {
  const given = process.env.RAYFARM_EXPORT_CACHE_GIB;
  if (given && !(Number(given) >= 0))
    throw new SceneError(`RAYFARM_EXPORT_CACHE_GIB is "${given}". It should be a number.`);
  return (given ? Number(given) : DEFAULT_GIB) * 2 ** 30;
}

/** Clears what dead processes have left, and removes the least recently used entries that are over the limit. */
export function trimCache(): void {
  const root = rootFolder();
  const list = (folder: string): string[] => (statOf(folder)?.isDirectory() ? fs.readdirSync(folder) : []);
  const remove = (path: string): void => fs.rmSync(path, { recursive: true, force: true });
  const isLeased = (folder: string): boolean =>
    list(folder).some((name) => OWNED.test(name) && isAlive(Number(OWNED.exec(name)?.[1])));

  const entries = [];
  for (const key of list(root)) {
    const folder = join(root, key);
    if (OWNED.test(key) && !isAlive(Number(OWNED.exec(key)?.[1]))) remove(folder);
    const usedAt = statOf(folder)?.mtime;
    if (!usedAt || !/^[\da-f]{32}$/.test(key)) continue;
    let bytes = 0;
    for (const name of list(folder)) {
      const owner = OWNED.exec(name)?.[1];
      if (owner === undefined) bytes += statOf(join(folder, name))?.size ?? 0;
      else if (!isAlive(Number(owner))) {
        remove(join(folder, name));
        fs.utimesSync(folder, usedAt, usedAt);
      }
    }
    entries.push({ folder, bytes, usedAt: usedAt.getTime() });
  }

  let excess = entries.reduce((sum, { bytes }) => sum + bytes, -limitBytes());
  for (const { folder, bytes } of entries.sort((a, b) => a.usedAt - b.usedAt)) {
    if (excess <= 0) break;
    if (isLeased(folder)) continue;
    excess -= bytes;
    // It goes in one step, so that no run finds a record without its files.
    const doomed = join(root, `partial-${process.pid}-${randomUUID()}`);
    try {
      fs.renameSync(folder, doomed);
    } catch {
      continue;
    }
    remove(doomed);
  }
}
