import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import type { JobSettings } from "@rayfarm/protocol";
import { createLog } from "@rayfarm/protocol/log";
import { afterEach, beforeEach, expect, test } from "vitest";
import { systemClock } from "../clock.js";
import { openStore, type Store } from "../store/store.js";
import { Jobs } from "./jobs.js";

const area = { x: 0, y: 0, width: 16, height: 8 };
const SETTINGS = { area, render: { ...area, samples: 1 }, output: { exposure: 0 } } as unknown as JobSettings;

let data: string;
let store: Store;

async function start(): Promise<Jobs> {
  store = await openStore(data, 1000);
  const jobs = new Jobs(store, systemClock, createLog({}, "silent"));
  await jobs.load();
  return jobs;
}

const restart = () => store.database.close().then(start);

/** Stores these cells of a job's one frame, as if the coordinator died before it could count them. */
async function jobWithCells(...columns: number[]) {
  const jobs = await start();
  const { hash } = await store.assets.add(Readable.from([Buffer.from("scene")]));
  const job = await jobs.submit({ entry: "a", files: [{ name: "a", hash }] });
  await jobs.open(job, SETTINGS, [1]);
  for (const x of columns) {
    const info = { kind: "trace" as const, rect: { ...area, x, width: 8 }, ms: 1, threads: 1, worker: "w" };
    await store.buckets.add(job.record.serial, 1, info, new Uint8Array(1024));
  }
  return job.record;
}

beforeEach(async () => void (data = await mkdtemp(join(tmpdir(), "rayfarm-jobs-"))));
afterEach(() => store.database.close().then(() => rm(data, { recursive: true })));

test.each([
  [[8], { state: "queued", progress: 0.5, framesDone: 0, workerMs: 1 }],
  [[0, 0], { state: "queued", progress: 0.5, framesDone: 0 }],
  [[0, 8], { state: "done", progress: 1, framesDone: 1, workerMs: 2 }],
])("a restart works out a job's state from the stored cells %j", async (columns, expected) => {
  const { id } = await jobWithCells(...columns);
  expect((await restart()).find(id).record).toMatchObject(expected);
});

test("an unfinished job of another version starts over", async () => {
  const record = await jobWithCells(0);
  store.jobs.save({ ...record, version: "0.0.1" });
  expect((await restart()).find(record.id).record).toMatchObject({ progress: 0, settings: null });
  expect(store.buckets.list(record.serial, 1)).toEqual([]);
});

test("a folder that holds someone else's scratch is left alone", async () => {
  await start();
  await mkdir(join(data, "other", "scratch", "thesis"), { recursive: true });
  await expect(openStore(join(data, "other"), 1000)).rejects.toThrow("not a Rayfarm data folder");
  expect(await readdir(join(data, "other"), { recursive: true })).toHaveLength(2);
});

test("a restart finishes a removal that was cut short", async () => {
  const { serial } = await jobWithCells(0);
  await rm(store.folder.job(serial), { recursive: true });
  expect((await restart()).all()).toEqual([]);
  expect(await readdir(store.folder.assets)).toEqual([]);
});
