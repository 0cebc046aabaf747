/**
 * A folder for each frame's key, of files that each hold some cells' sums behind a checksum. A file is never changed, and
 * one that is torn or gone only costs its samples. So processes may share the cache, and be killed, with no lock.
 */
import { randomBytes } from "node:crypto";
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { CELL_SIZE, type Rect, type Sums, type SumsKind } from "@rayfarm/core/tile";
import { areaOf, intersect } from "@rayfarm/image";
import { SceneError } from "@rayfarm/scene/error";
import { homePath } from "@rayfarm/scene/home";
import { boundsOf, cellRect, decodeSums, encodeSums, filterCells } from "./format.js";

/** Neither call ever fails: sums can be traced again. */
export interface SumsStore {
  /** For each cell of `rect` that has some, the sums with the most samples up to `samples`. */
  read(key: string, rect: Rect, samples: number): Promise<Sums[]>;
  write(key: string, sums: Sums): Promise<void>;
}

const GIB = 2 ** 30;
const DEFAULT_GIB = 4;

/** The cache leaves this much of the disk free, or a tenth of a small one. */
const LEFT_FREE_BYTES = 2 * GIB;

/** A file counts as a whole number of these. */
const BLOCK_BYTES = 4096;

/** The folder is measured each time that this share of the limit has been written, and trimmed to leave as much free. */
const TRIM_SHARE = 1 / 8;

/** How long a folder's list is taken to hold all that other processes have written. */
const LISTING_MS = 3000;

const KEY = /^[0-9a-f]{64}$/;
const FILE_NAME = /^(\d+)-([01])-(\d+)-(\d+)-(\d+)-(\d+)-[0-9a-f]+$/;

interface Entry extends SumsKind {
  name: string;
  bounds: Rect;
}

interface FrameFolder {
  key: string;
  usedAt: number;
  bytes: number;
  files: { name: string; bytes: number }[];
}

function entryOf(name: string): Entry[] {
  const [samples, guides, x, y, width, height] = FILE_NAME.exec(name)?.slice(1).map(Number) ?? [];
  return samples ? [{ name, samples, hasGuides: guides === 1, bounds: { x, y, width, height } }] : [];
}

const meet = (a: Rect, b: Rect): boolean => areaOf(intersect(a, b)) > 0;
const namesIn = (folder: string): Promise<string[]> => fs.readdir(folder).catch(() => []);
const blocksOf = (bytes: number): number => Math.ceil(bytes / BLOCK_BYTES);

export class SumsCache implements SumsStore {
  /** Its size when it was last measured, and what this process has changed since. */
  knownBytes = 0;
  readonly #listings = new Map<string, Promise<Entry[]>>();
  readonly #writes = new Set<Promise<void>>();
  #trimming?: Promise<void>;
  #gaveWayAt = -Infinity;

  /** `neededBytes` is room on the disk that others are going to need. */
  constructor(
    readonly folder: string,
    readonly maxBytes: number,
    readonly neededBytes: () => number = () => 0,
  ) {}

  async has(key: string, samples: number): Promise<boolean> {
    await this.idle();
    return (await this.#list(key)).some((entry) => entry.samples <= samples);
  }

  async read(key: string, rect: Rect, samples: number): Promise<Sums[]> {
    const entries = (await this.#list(key))
      .filter((entry) => entry.samples <= samples && meet(entry.bounds, rect))
      .sort((a, b) => b.samples - a.samples || Number(b.hasGuides) - Number(a.hasGuides));
    const cellsAlong = (start: number, length: number): number => Math.ceil(((start % CELL_SIZE) + length) / CELL_SIZE);
    const cellCount = cellsAlong(rect.x, rect.width) * cellsAlong(rect.y, rect.height);
    const covered = new Set<number>();
    const isNew = (place: number): boolean => meet(cellRect(place), rect) && covered.size < covered.add(place).size;
    const found: Sums[] = [];
    for (const { name } of entries) {
      if (covered.size === cellCount) break;
      const file = await fs.readFile(join(this.folder, key, name)).catch(() => Buffer.alloc(0));
      const isWhole = file.length > 4 && file.readUInt32LE() === crc32(file.subarray(4));
      for (const sums of (isWhole && decodeSums(file.subarray(4))) || []) found.push(filterCells(sums, isNew));
    }
    return found.filter(({ cells }) => cells.length > 0);
  }

  write(key: string, sums: Sums): Promise<void> {
    const writing = this.#write(key, sums)
      .catch(() => {})
      .finally(() => this.#writes.delete(writing));
    this.#writes.add(writing);
    return writing;
  }

  /** Resolves when the writes so far have ended. */
  async idle(): Promise<void> {
    await Promise.all(this.#writes);
  }

  async remove(key: string): Promise<void> {
    if (KEY.test(key)) await this.#drop(await this.#measure(key)).catch(() => {});
  }

  async usedBytes(): Promise<number> {
    await this.#survey();
    return this.knownBytes;
  }

  /** Drops the frames that were used longest ago, until the rest fit the limit and leave the disk its room. */
  trim(maxBytes = this.maxBytes * (1 - TRIM_SHARE)): Promise<void> {
    const drop = async (): Promise<void> => {
      const frames = await this.#survey();
      const overLimit = frames.reduce((sum, { bytes }) => sum + bytes, -maxBytes);
      let excess = Math.max(overLimit, -(await this.#spareBytes()));
      const newest = frames.sort((a, b) => a.usedAt - b.usedAt).at(-1);
      for (const frame of frames) {
        if (excess <= 0) break;
        if (frame !== newest || frame.bytes <= excess) {
          await this.#drop(frame);
          excess -= frame.bytes;
          continue;
        }
        // Part of a frame that is larger than the cache is still worth its samples.
        for (const { name, bytes } of frame.files) {
          if (excess <= 0) break;
          await fs.rm(join(this.folder, frame.key, name), { force: true });
          excess -= bytes;
          this.knownBytes -= bytes;
        }
      }
    };
    return (this.#trimming ??= drop()
      .catch(() => {})
      .finally(() => (this.#trimming = undefined)));
  }

  #list(key: string): Promise<Entry[]> {
    const known = this.#listings.get(key);
    if (known !== undefined) return known;
    const list = async (): Promise<Entry[]> => {
      if (!KEY.test(key) || this.maxBytes === 0) return [];
      const [folder, now] = [join(this.folder, key), new Date()];
      await fs.utimes(folder, now, now).catch(() => {});
      return (await namesIn(folder)).flatMap(entryOf);
    };
    const listing = list();
    this.#listings.set(key, listing);
    setTimeout(() => this.#listings.delete(key), LISTING_MS).unref();
    return listing;
  }

  async #write(key: string, sums: Sums): Promise<void> {
    if (!KEY.test(key) || sums.bytes.length > this.maxBytes * TRIM_SHARE) return;
    const folder = join(this.folder, key);
    await fs.mkdir(folder, { recursive: true, mode: 0o700 });
    if ((await this.#spareBytes()) < sums.bytes.length) {
      await fs.rmdir(folder).catch(() => {});
      if (performance.now() - this.#gaveWayAt < LISTING_MS) return;
      this.#gaveWayAt = performance.now();
      return this.trim();
    }
    const { x, y, width, height } = boundsOf(sums);
    const name = [sums.samples, Number(sums.hasGuides), x, y, width, height, randomBytes(6).toString("hex")].join("-");
    const parts = encodeSums([sums]);
    const checksum = Buffer.alloc(4);
    checksum.writeUInt32LE(parts.reduce((sum, part) => crc32(part, sum), 0));

    const isTrimDue = await this.#countWritten(sums.bytes.length);
    const file = await fs.open(join(folder, name), "wx", 0o600);
    await file.writev([checksum, ...parts]).finally(() => file.close());
    this.knownBytes += blocksOf(sums.bytes.length + 1) * BLOCK_BYTES;
    (await this.#listings.get(key))?.push(...entryOf(name));
    if (isTrimDue) await this.trim();
  }

  /** All processes append a byte to one file for each block that they write. Its size tells when to trim. */
  async #countWritten(bytes: number): Promise<boolean> {
    const counter = await fs.open(join(this.folder, "written"), "a", 0o600);
    try {
      await counter.write(Buffer.alloc(blocksOf(bytes) + 1));
      if ((await counter.stat()).size * BLOCK_BYTES < this.maxBytes * TRIM_SHARE) return false;
      await fs.truncate(join(this.folder, "written"));
      return true;
    } finally {
      await counter.close();
    }
  }

  /** Negative if the disk is short of room. */
  async #spareBytes(): Promise<number> {
    const { bavail, blocks, bsize } = await fs.statfs(this.folder);
    return bavail * bsize - Math.min(LEFT_FREE_BYTES, (blocks * bsize) / 10) - this.neededBytes();
  }

  async #survey(): Promise<FrameFolder[]> {
    const frames = [];
    for (const key of await namesIn(this.folder)) if (KEY.test(key)) frames.push(await this.#measure(key));
    this.knownBytes = frames.reduce((sum, { bytes }) => sum + bytes, 0);
    return frames;
  }

  async #measure(key: string): Promise<FrameFolder> {
    const stat = (name: string): Promise<{ size: number; mtimeMs: number }> =>
      fs.stat(join(this.folder, key, name)).catch(() => ({ size: 0, mtimeMs: 0 }));
    const names = await namesIn(join(this.folder, key));
    const [{ mtimeMs: usedAt }, ...stats] = await Promise.all([".", ...names].map(stat));
    const files = names.map((name, index) => ({ name, bytes: blocksOf(stats[index].size) * BLOCK_BYTES }));
    return { key, usedAt, files, bytes: files.reduce((sum, { bytes }) => sum + bytes, 0) };
  }

  async #drop({ key, bytes }: FrameFolder): Promise<void> {
    this.#listings.delete(key);
    await fs.rm(join(this.folder, key), { recursive: true, force: true });
    this.knownBytes = Math.max(0, this.knownBytes - bytes);
  }
}

/** This user's cache, unless the environment switches it off. */
export function localSumsCache(): SumsCache | undefined {
  const { RAYFARM_SUMS_CACHE_GIB: given, RAYFARM_SUMS_CACHE: folder } = process.env;
  const gibibytes = given ? Number(given) : DEFAULT_GIB;
  if (!(gibibytes >= 0)) throw new SceneError(`RAYFARM_SUMS_CACHE_GIB is "${given}". It should be a number.`);
  if (gibibytes === 0) return undefined;
  return new SumsCache(folder || homePath("sums"), gibibytes * GIB);
}
