import { mkdtempSync, readdirSync, rmSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { SumsCache } from "./cache.js";

const key = (digit: number) => String(digit).repeat(64);
const ROW = { x: 0, y: 0, width: 24, height: 8 };
const sumsOf = (samples: number, columns: number[], cellBytes = 1024) => ({
  samples,
  hasGuides: false,
  cells: Uint32Array.from(columns),
  bytes: Buffer.alloc(columns.length * cellBytes, samples),
});

function newFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "rayfarm-sums-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("each cell gets the most samples that are not too many, and a torn file is passed over", async () => {
  const folder = newFolder();
  const writer = new SumsCache(folder, 1 << 30);
  for (const sums of [sumsOf(4, [0, 8, 16, 24]), sumsOf(8, [8]), sumsOf(9, [16]), sumsOf(32, [0, 8])])
    await writer.write(key(1), sums);
  const torn = readdirSync(join(folder, key(1))).find((name) => name.startsWith("9-"))!;
  truncateSync(join(folder, key(1), torn), 500);
  expect(await new SumsCache(folder, 1 << 30).read(key(1), ROW, 16)).toEqual([sumsOf(8, [8]), sumsOf(4, [0, 16])]);
});

test("many writers keep the folder within its limit, drop the oldest first, and delete nothing else", async () => {
  const [folder, limit] = [newFolder(), 1 << 20];
  writeFileSync(join(folder, "thesis"), "");
  for (let round = 0; round < 40; round++) {
    const cache = new SumsCache(folder, limit);
    await cache.write(key(Math.floor(round / 4)), sumsOf(1, [8 * (round % 4)], 50_000));
    utimesSync(join(folder, key(Math.floor(round / 4))), round, round);
    expect(await cache.usedBytes()).toBeLessThanOrEqual(limit);
  }
  const cache = new SumsCache(folder, limit);
  expect([await cache.has(key(0), 1), await cache.has(key(9), 1)]).toEqual([false, true]);
  expect(readdirSync(folder)).toContain("thesis");
});

test("it gives way when the disk is needed, and a folder that cannot be written is no error", async () => {
  let needed = 0;
  const cache = new SumsCache(newFolder(), 1 << 30, () => needed);
  await cache.write(key(1), sumsOf(1, [0]));
  needed = Infinity;
  await cache.write(key(2), sumsOf(1, [0]));
  expect(await cache.usedBytes()).toBe(0);
  const blocked = new SumsCache(join(cache.folder, "written", "sums"), 1 << 30);
  await blocked.write(key(1), sumsOf(1, [0]));
  expect(await blocked.read(key(1), ROW, 1)).toEqual([]);
});
