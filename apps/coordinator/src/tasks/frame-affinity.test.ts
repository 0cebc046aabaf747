import { createLog } from "@rayfarm/protocol/log";
import { expect, test } from "vitest";
import type { Clock } from "../clock.js";
import { FarmJob } from "../jobs/farm-job.js";
import { JobWork } from "../jobs/job-work.js";
import type { JobRecord } from "../store/job-store.js";
import { WorkerRecord } from "../workers/worker-record.js";
import { fitToWorker } from "./frame-affinity.js";
import { Planner } from "./planner.js";
import { TaskTable, type TaskRecord } from "./task-table.js";

const STEP_MS = 25;
const BACK_OFF_MS = 350;

/** Plays a job of eight buckets a frame through the real planner, in simulated time. */
function play(frameCount: number, workerCount: number, loadMs: number, bucketMs: number) {
  let [now, loads, draws] = [0, 0, 0];
  const tasks = new TaskTable({ now: () => now } as Clock, createLog({}, "silent"));
  const planner = new Planner(tasks);
  const area = { x: 0, y: 0, width: 32, height: 16 };
  const settings = { area, render: { ...area, samples: 1 } };
  const job = new FarmJob({
    id: "a",
    priority: 50,
    settings,
    state: "queued",
    exposure: 0,
    workerMs: 1e6,
    frameCount,
  } as unknown as JobRecord);
  const frames = Array.from({ length: frameCount }, (_, index) => index + 1);
  const work = (job.work = new JobWork(job.record.settings!, frames, 8));
  const workers = Array.from({ length: workerCount }, (_, index) => ({
    record: new WorkerRecord(`w${index}`, `w${index}`, 1, 0),
    running: undefined as { task: TaskRecord; ms: number } | undefined,
    until: 0,
  }));
  const capacity = () => ({
    workers: workerCount,
    idle: workers.filter(({ running }) => !running).length,
    threads: 1,
    bucketMs: 1000,
  });
  planner.order([job], capacity());

  for (; work.framesLeft > 0; now += STEP_MS) {
    planner.plan(capacity(), now);
    for (const pending of tasks.of("pending")) tasks.enqueued(pending);
    for (const worker of workers.filter(({ until }) => until <= now)) {
      const done = worker.running?.task;
      if (done && "rect" in done.task) {
        work.finish(done.task.frame, { ...done.task, ms: worker.running!.ms, threads: 1, worker: "w" });
        job.holders.hold(worker.record, done.task.frame, now);
        job.loadMs = loadMs;
        tasks.complete(done);
        worker.running = undefined;
      }
      const [next] = tasks.of("queued");
      if (!next) continue;
      if (job.storedPartOf(next.task) !== "none") tasks.withdraw(next);
      else if (!fitToWorker(tasks, next, worker.record, capacity, now)) worker.until = now + BACK_OFF_MS;
      else {
        tasks.start(next, worker.record);
        loads += Number(next.loadsFrame);
        const ms = bucketMs * (0.75 + ((++draws * 0.618_034) % 1) / 2);
        worker.running = { task: next, ms };
        worker.until = now + ms + (next.loadsFrame ? loadMs : 0) - STEP_MS / 2;
      }
    }
  }
  return { loads, busy: (frameCount * (loadMs + 8 * bucketMs)) / (workerCount * now) };
}

test("24 frames that are slow to load are loaded once each by 4 workers", () => {
  expect(play(24, 4, 3000, 100).loads).toBe(24);
});

test("workers share the last frames when loading is quick", () => {
  expect(play(5, 4, 100, 1000).busy).toBeGreaterThan(0.85);
});

test("1,000 frames keep 200 workers 95% busy", () => {
  const { loads, busy } = play(1000, 200, 500, 1000);
  expect(busy).toBeGreaterThan(0.95);
  expect(loads).toBeLessThan(1200);
});
