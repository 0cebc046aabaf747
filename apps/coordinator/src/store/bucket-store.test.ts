import { mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { openStore, type Store } from "./store.js";

const INFO = { kind: "trace" as const, rect: { x: 0, y: 0, width: 8, height: 8 }, ms: 1, threads: 1, worker: "w" };

let store: Store;

const add = (job: number, frame: number, ...bytes: number[]): Promise<void> =>
  store.buckets.add(job, frame, INFO, Uint8Array.from(bytes));
const bytesOf = async (frame: number): Promise<number[]> => [...(await readFile(store.folder.pixels(1, frame)))];

beforeEach(async () => {
  store = await openStore(await mkdtemp(join(tmpdir(), "rayfarm-buckets-")), 1000);
  await mkdir(store.folder.job(1));
});
afterEach(() => store.database.close().then(() => rm(store.folder.root, { recursive: true })));

test("buckets of several frames are committed together, and a file that fails takes no other with it", async () => {
  const results = await Promise.allSettled([add(1, 1, 1), add(1, 2, 2, 2), add(7, 1, 3), add(1, 1, 4), add(1, 2, 5)]);
  expect(results.map(({ status }) => status === "fulfilled")).toEqual([true, true, false, true, true]);
  expect([await bytesOf(1), await bytesOf(2)]).toEqual([
    [1, 4],
    [2, 2, 5],
  ]);
  expect(store.buckets.list(1, 2).map(({ offset }) => offset)).toEqual([0, 2]);
  expect(store.buckets.list(7, 1)).toEqual([]);
});

test("pixels whose rows cannot be written are taken out of their files again", async () => {
  await add(1, 1, 1);
  store.database.run("DROP TABLE buckets");
  const results = await Promise.allSettled([add(1, 1, 2), add(1, 1, 3), add(1, 2, 4)]);
  expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected", "rejected"]);
  expect([await bytesOf(1), await bytesOf(2)]).toEqual([[1], []]);
});
