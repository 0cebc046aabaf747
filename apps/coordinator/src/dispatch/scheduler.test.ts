import { expect, test } from "vitest";
import { cellCountOf } from "../jobs/cell-grid.js";
import { FarmJob } from "../jobs/farm-job.js";
import { JobWork } from "../jobs/job-work.js";
import type { JobRecord } from "../store/job-store.js";
import { isBucket, Ledger } from "./ledger.js";
import { Member } from "./member.js";
import { Scheduler } from "./scheduler.js";

const BUCKET_MS = 1000;
const CELL_MS = 10;

function jobOf(id: string, side: number, priority = 50): FarmJob {
  const area = { x: 0, y: 0, width: side, height: side };
  const settings = { area, render: { ...area, samples: 100, denoise: false } };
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
  const ledger = new Ledger({ discard: () => {} }, BUCKET_MS);
  const scheduler = new Scheduler(ledger);
  const capacity = { workers, threads: 1, bucketMs: BUCKET_MS };
  const worker = new Member("w", "w", 1);
  const refill = (idle = 0) => (scheduler.rank(jobs, capacity), scheduler.refill(capacity, idle));
  const step = () => {
    refill();
    const [assignment] = [...ledger.queued].sort((a, b) => a.rank - b.rank);
    const { task, job } = assignment;
    if (!isBucket(task)) throw new Error("These jobs have no errands.");
    ledger.claim(task.id, worker);
    refill();
    const ms = cellCountOf(task.rect) * CELL_MS;
    ledger.close(assignment);
    job.work!.finish(1, { ...task, ms, threads: 1, worker: "w" });
    job.record.workerMs += ms;
    return ms;
  };
  return { ledger, worker, refill, step, run: (steps: number) => Array.from({ length: steps }, step) };
}

test("buckets settle at about the target time, and shrink toward the end", () => {
  const job = jobOf("a", 1024);
  const farm = farmOf(2, [job]);
  const times = [];
  while (job.work!.framesLeft > 0) times.push(farm.step());
  for (const ms of times.slice(15, 100)) expect(ms).toSatisfy((ms) => ms > BUCKET_MS / 2 && ms < 1.5 * BUCKET_MS);
  expect(times.at(-1)).toBeLessThan(BUCKET_MS / 10);
});

test.each([2, 4, 7])("%i equal jobs get about equal time, and a lower priority none", (count) => {
  const equals = Array.from({ length: count }, (_, index) => jobOf(`job${index}`, 8192));
  const low = jobOf("low", 8192, 49);
  farmOf(2, [low, ...equals]).run(700);
  const shares = equals.map(({ record }) => record.workerMs);
  // With more jobs than seats, turns grow fourfold so that scenes are seldom loaded again.
  expect(Math.max(...shares) / Math.min(...shares)).toBeLessThan(count > 4 ? 4.5 : 1.1);
  expect(low.record.workerMs).toBe(0);
});

test("a small job is done before huge ones get another bucket", () => {
  const jobs = Array.from({ length: 6 }, (_, index) => jobOf(`huge${index}`, 8192));
  const farm = farmOf(1, jobs);
  farm.run(100);
  const small = jobOf("small", 64);
  jobs.push(small);
  let elapsedMs = 0;
  while (small.work!.framesLeft > 0) elapsedMs += farm.step();
  expect(elapsedMs).toBe(64 * CELL_MS);
});

test("thousands of waiting jobs put only a few tasks in the queue", () => {
  const unopened = Array.from({ length: 3000 }, (_, index) => jobOf(`job${index}`, 64));
  for (const job of unopened) job.record.settings = job.work = null as never;
  const farm = farmOf(3, unopened);
  for (let round = 0; round < 5; round++) farm.refill(3);
  expect(farm.ledger.queued.size).toBe(4);
});

test("idle workers repeat an overdue bucket, up to three copies", () => {
  const farm = farmOf(10, [jobOf("a", 8)]);
  let copies = 0;
  for (let round = 0; round < 6; round++) {
    for (const assignment of farm.refill(9)) {
      farm.ledger.claim(assignment.task.id, farm.worker);
      expect(farm.refill(9)).toEqual([]);
      assignment.since -= 10 * BUCKET_MS;
      expect(farm.refill(0)).toEqual([]);
      copies++;
    }
  }
  expect(copies).toBe(3);
});
