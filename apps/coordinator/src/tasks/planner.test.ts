import type { Rect } from "@rayfarm/protocol";
import { createLog } from "@rayfarm/protocol/log";
import { expect, test } from "vitest";
import { cellCountOf } from "../jobs/cell-grid.js";
import { FarmJob } from "../jobs/farm-job.js";
import { JobWork } from "../jobs/job-work.js";
import type { JobRecord } from "../store/job-store.js";
import { ManualClock } from "../testing/manual-clock.js";
import { WorkerRecord } from "../workers/worker-record.js";
import { Planner } from "./planner.js";
import { TaskTable } from "./task-table.js";

const BUCKET_MS = 1000;
const CELL_MS = 10;

function jobOf(id: string, side: number, priority = 50, denoise = false): FarmJob {
  const area = { x: 0, y: 0, width: side, height: side };
  const settings = { area, render: { ...area, samples: 100, denoise } };
  const job = new FarmJob({
    id,
    priority,
    settings,
    state: "queued",
    exposure: 0,
    workerMs: 0,
  } as unknown as JobRecord);
  job.work = new JobWork(job.record.settings!, [1]);
  return job;
}

/** Workers that take turns, each doing the task that BullMQ would give it. */
function farmOf(workers: number, jobs: FarmJob[]) {
  const clock = new ManualClock();
  const tasks = new TaskTable(clock, createLog({}, "silent"));
  const planner = new Planner(tasks);
  const worker = new WorkerRecord("w", "w", 1, 0);
  /** Gives the new tasks. */
  const refill = (idle = 0) => {
    const capacity = { workers, idle, threads: 1, bucketMs: BUCKET_MS };
    planner.order(jobs, capacity);
    planner.plan(capacity, clock.now());
    const pending = [...tasks.of("pending")];
    for (const record of pending) tasks.enqueued(record);
    return pending;
  };
  const step = () => {
    refill();
    const [record] = [...tasks.of("queued")].sort((a, b) => a.queuePriority - b.queuePriority);
    const { task, job } = record;
    if (!("rect" in task)) throw new Error("These jobs have no setup tasks.");
    tasks.start(record, worker);
    refill();
    const ms = cellCountOf(task.rect) * CELL_MS;
    tasks.complete(record);
    job.work!.finish(1, { ...task, ms, threads: 1, worker: "w" });
    Object.assign(job.record, { workerMs: job.record.workerMs + ms });
    return ms;
  };
  return { clock, tasks, worker, refill, step, run: (steps: number) => Array.from({ length: steps }, step) };
}

test("buckets settle at about the target time, and shrink toward the end", () => {
  const job = jobOf("a", 1024);
  const farm = farmOf(2, [job]);
  const times = [];
  while (job.work!.framesLeft > 0) times.push(farm.step());
  // Around the probes lie smaller pieces.
  const usual = times.filter((ms) => ms > BUCKET_MS / 2).reduce((sum, ms) => sum + ms);
  expect(usual / job.record.workerMs).toBeGreaterThan(0.85);
  expect(Math.max(...times)).toBeLessThan(1.5 * BUCKET_MS);
  expect(times.at(-1)).toBeLessThan(BUCKET_MS / 10);
});

test.each([2, 4, 7])("%i equal jobs get about equal time, and a lower priority none", (count) => {
  const equals = Array.from({ length: count }, (_, index) => jobOf(`job${index}`, 8192));
  const low = jobOf("low", 8192, 49);
  farmOf(2, [low, ...equals]).run(700);
  const shares = equals.map(({ record }) => record.workerMs);
  // With more jobs than can be active, turns grow fourfold so that scenes are seldom loaded again.
  expect(Math.max(...shares) / Math.min(...shares)).toBeLessThan(count > 4 ? 4.5 : 1.1);
  expect(low.record.workerMs).toBe(0);
});

test("a small job is done before huge ones get another bucket", () => {
  const jobs = Array.from({ length: 6 }, (_, index) => jobOf(`huge${index}`, 8192));
  const farm = farmOf(1, jobs);
  farm.run(400);
  const small = jobOf("small", 64);
  jobs.push(small);
  let elapsedMs = 0;
  while (small.work!.framesLeft > 0) elapsedMs += farm.step();
  expect(elapsedMs).toBe(64 * CELL_MS);
});

test("a hundred small jobs of one owner leave another's large one its half of the tasks", () => {
  const many = Array.from({ length: 100 }, (_, index) => jobOf(`small${index}`, 72));
  const large = jobOf("large", 8192);
  for (const job of many) Object.assign(job.record, { owner: "ana" });
  Object.assign(large.record, { owner: "bo", workerMs: 1e6 });
  const farm = farmOf(2, [...many, large]);
  let turns = 0;
  for (let step = 0; step < 200; step++) {
    const before = large.record.workerMs;
    farm.step();
    if (large.record.workerMs > before) turns++;
  }
  expect(turns).toSatisfy((turns) => turns > 80 && turns < 120);
});

test("time left is about right from the start, though the costly middle of a picture comes first", () => {
  const job = jobOf("a", 1024);
  const work = job.work!;
  const msOf = ({ x, y, width, height }: Rect) => {
    let ms = 0;
    for (let row = y; row < y + height; row += 8) {
      for (let column = x; column < x + width; column += 8) ms += Math.hypot(column - 508, row - 508) < 300 ? 20 : 1;
    }
    return ms;
  };
  let leftMs = msOf({ x: 0, y: 0, width: 1024, height: 1024 });
  const totalMs = leftMs;
  while (leftMs > totalMs / 4) {
    const bucket = work.take({ workers: 1, idle: 0, threads: 1, bucketMs: BUCKET_MS })!;
    work.finish(1, { ...bucket, ms: msOf(bucket.rect), threads: 1, worker: "w" });
    leftMs -= msOf(bucket.rect);
    if (leftMs > 0.9 * totalMs) continue;
    expect(work.threadMsLeft()[0].threadMs / leftMs).toSatisfy((ratio) => ratio > 0.6 && ratio < 1.5);
  }
});

test("thousands of waiting jobs put only a few tasks in the queue", () => {
  const unopened = Array.from({ length: 3000 }, (_, index) => jobOf(`job${index}`, 64));
  for (const job of unopened) Object.assign(job, { work: undefined, record: { ...job.record, settings: null } });
  const farm = farmOf(3, unopened);
  for (let round = 0; round < 5; round++) farm.refill(3);
  expect(farm.tasks.waiting).toBe(4);
});

test("idle workers repeat an overdue bucket, up to three copies", async () => {
  const farm = farmOf(10, [jobOf("a", 8)]);
  let copies = 0;
  for (let round = 0; round < 6; round++) {
    for (const record of farm.refill(9)) {
      farm.tasks.start(record, farm.worker);
      expect(farm.refill(9)).toEqual([]);
      await farm.clock.advance(10 * BUCKET_MS);
      expect(farm.refill(0)).toEqual([]);
      copies++;
    }
  }
  expect(copies).toBe(3);
});

test("a bucket to denoise is given its own, longer, time before it is repeated", async () => {
  const job = jobOf("a", 1024, 50, true);
  job.work!.finish(1, { kind: "trace", rect: job.record.settings!.area, ms: 1, threads: 1, worker: "w" });
  const farm = farmOf(2, [job]);
  for (const record of farm.refill(2)) farm.tasks.start(record, farm.worker);
  await farm.clock.advance(4 * BUCKET_MS);
  expect(farm.refill(1)).toEqual([]);
  await farm.clock.advance(6 * BUCKET_MS);
  expect(farm.refill(1).map(({ task }) => task.kind)).toEqual(["denoise"]);
});
