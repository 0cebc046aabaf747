import { mkdtemp, readdir, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { sha256 } from "@rayfarm/protocol/worker";
import { afterEach, beforeEach, expect, test } from "vitest";
import { AssetCache } from "./asset-cache.js";

const FILES = ["oldest", "in use", "middle", "newest"];
const options = { refetch: false, signal: new AbortController().signal };

let folder: string;
let downloads: number;
let cache: AssetCache;

beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "rayfarm-cache-"));
  downloads = 0;
  const asset = async (hash: string) => {
    downloads++;
    return Readable.from([Buffer.from(FILES.find((text) => sha256(text) === hash) ?? "damaged")]);
  };
  cache = new AssetCache(folder, 13, { asset });
});
afterEach(() => rm(folder, { recursive: true }));

test("past its cap, the cache drops what was used longest ago, and nothing in use or not its own", async () => {
  for (const [index, text] of FILES.entries()) await utimes(await cache.path(sha256(text), options), index, index);
  await cache.path(sha256("oldest"), options);
  expect(downloads).toBe(FILES.length);
  await writeFile(join(folder, "assets", "notes.txt"), "mine");
  await cache.trim(new Set([sha256("in use")]));
  expect(new Set(await readdir(join(folder, "assets")))).toEqual(
    new Set([sha256("oldest"), sha256("in use"), "notes.txt"]),
  );
});

test("a file that never matches its hash is not kept, and fails the job", async () => {
  await expect(cache.path(sha256("other"), options)).rejects.toMatchObject({ failure: { blame: "scene" } });
  expect(await readdir(join(folder, "assets"))).toEqual([]);
});

test("only a hash can name a file", async () => {
  await expect(cache.path("../outside", options)).rejects.toThrow("Invalid string");
  expect(downloads).toBe(0);
});
