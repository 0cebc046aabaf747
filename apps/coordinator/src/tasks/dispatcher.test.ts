import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import type { JobSettings } from "@rayfarm/protocol";
import { createLog } from "@rayfarm/protocol/log";
import { expect, onTestFinished, test } from "vitest";
import { Jobs } from "../jobs/jobs.js";
import { openStore } from "../store/store.js";
import { ManualClock } from "../testing/manual-clock.js";
import { WorkerRegistry } from "../workers/worker-registry.js";
import { Dispatcher, type DispatcherParts } from "./dispatcher.js";
import { Failures } from "./failures.js";
import type { QueueContents } from "./task-queue.js";
import { TaskTable } from "./task-table.js";

const LEASE_MS = 3000;
const area = { x: 0, y: 0, width: 8, height: 8 };
const SETTINGS = { area, render: { ...area, samples: 1 }, output: { exposure: 0 } } as unknown as JobSettings;

/** A job of one bucket, which worker `a` has just started. */
async function setUp() {
  const data = await mkdtemp(join(tmpdir(), "rayfarm-dispatcher-"));
  const store = await openStore(data, 1000);
  onTestFinished(() => store.database.close().then(() => rm(data, { recursive: true })));
  const [clock, log] = [new ManualClock(), createLog({}, "silent")];
  const redis: QueueContents & { stall?: (id: string) => void } = { ids: new Set(), delayed: [], failed: [] };
  const queue: DispatcherParts["queue"] = {
    isConnected: true,
    add: async (records) => records.forEach(({ task }) => redis.ids.add(task.id)),
    remove: (id) => redis.ids.delete(id),
    promote: (id) => (redis.delayed = redis.delayed.filter((other) => other !== id)),
    contents: async () => redis,
    recheck: () => {},
    onStalled: (listener) => (redis.stall = listener),
  };
  const jobs = new Jobs(store, clock, log);
  const tasks = new TaskTable(clock, log);
  const registry = new WorkerRegistry(jobs, LEASE_MS, clock, log);
  const failures = new Failures(jobs, tasks, registry, log);
  const dispatcher = new Dispatcher({ jobs, tasks, registry, queue, failures, clock }, 1000);

  const { hash } = await store.assets.add(Readable.from([Buffer.from("scene")]));
  const job = await jobs.submit({ entry: "a", files: [{ name: "a", hash }] });
  await jobs.open(job, SETTINGS, [1]);
  const joined = (id: string) => registry.join({ id, name: id, threads: 1 });
  const a = joined("a");
  await clock.advance(100);
  const [record] = tasks.of(job);
  const { id } = record.task;
  expect([record.state, job.record.state]).toEqual(["queued", "queued"]);
  expect(dispatcher.start(a, id)).toBe("run");
  expect([record.state, job.record.state, job.record.startedAt]).toEqual(["running", "rendering", 100]);
  return { clock, redis, jobs, tasks, registry, failures, dispatcher, job, record, id, a, joined };
}

test("a stalled task is the same task on its next worker, and the first is not told to stop", async () => {
  const { clock, redis, dispatcher, record, id, a, joined } = await setUp();
  redis.stall!(id);
  expect(record.state, "news from before its start").toBe("running");
  await clock.advance(LEASE_MS);
  redis.stall!(id);
  expect(record).toMatchObject({ state: "queued", worker: undefined });
  const b = joined("b");
  expect([dispatcher.start(b, id), record.worker]).toEqual(["run", b]);
  dispatcher.compare(a, { tasks: [id], jobs: [], mode: "work" });
  expect([...a.aborts]).toEqual([]);
});

test("a hang-up lists a worker as lost, and only silence takes a task whose lock lives on", async () => {
  const { clock, tasks, registry, job, record, a, joined } = await setUp();
  registry.noteHangUp(a);
  await clock.advance(LEASE_MS + 200);
  expect([a.isLost, record.state]).toEqual([true, "running"]);
  registry.join({ id: "restarted", name: "a", threads: 1 });
  joined("b");
  await clock.advance(2 * LEASE_MS);
  expect(record.state).toBe("withdrawn");
  expect([...tasks.of(job)]).toMatchObject([{ state: "queued", task: { rect: area } }]);
});

test("an emptied Redis gets its waiting tasks back, and not the running ones", async () => {
  const { clock, redis, dispatcher, record, id, a } = await setUp();
  redis.ids.clear();
  await clock.advance(LEASE_MS);
  expect([record.state, redis.ids.has(id)]).toEqual(["running", false]);
  dispatcher.compare(a, { tasks: [], jobs: [], mode: "work" });
  await clock.advance(LEASE_MS / 2);
  expect([record.state, redis.ids.has(id)]).toEqual(["queued", true]);
});

test("a job fails when BullMQ gives up, and not before", async () => {
  const { clock, redis, failures, dispatcher, job, id, a } = await setUp();
  for (let crashes = 0; crashes < 10; crashes++) {
    failures.reported(a, id, { blame: "crash", message: "It broke." });
    expect(dispatcher.start(a, id)).toBe("run");
  }
  redis.failed.push({ id, attempts: 6, reason: "It broke." });
  await clock.advance(LEASE_MS / 3);
  expect(job.record).toMatchObject({
    state: "failed",
    error: "Gave up on frame 1 at pixel 0, 0 after 6 attempts. It broke.",
  });
  expect([a.lastFailure, redis.ids.size]).toEqual([undefined, 0]);
});

test("a back-off ends, however far ahead the clock that began it", async () => {
  const { clock, redis, failures, id, a } = await setUp();
  failures.reported(a, id, { blame: "crash", message: "It broke." });
  redis.delayed.push(id);
  await clock.advance(LEASE_MS / 3);
  expect(redis.delayed).toEqual([id]);
  await clock.advance(LEASE_MS / 3);
  expect(redis.delayed).toEqual([]);
});

test("a worker that keeps failing is set aside for 20 leases", async () => {
  const { clock, registry, failures, dispatcher, id, a } = await setUp();
  const decisions = [1, 2, 3].map(() => {
    failures.reported(a, id, { blame: "worker", message: "No disk." });
    return dispatcher.start(a, id);
  });
  expect(decisions).toEqual(["run", "run", "return"]);
  for (let leases = 0; leases <= 20; leases++) {
    expect(registry.present("a").mode).toBe("set-aside");
    await clock.advance(LEASE_MS);
  }
  expect(a.mode).toBe("work");
});

test("pausing withdraws a running task, and its id is then skipped", async () => {
  const { jobs, dispatcher, job, record, id, a } = await setUp();
  await jobs.act(job, "pause");
  expect([record.state, [...a.aborts], dispatcher.start(a, id)]).toEqual(["withdrawn", [id], "skip"]);
  await jobs.act(job, "pause");
  await expect(jobs.act(job, "retry")).rejects.toThrow("its state is paused");
});

test("a task whose cells were stored meanwhile is never started again", async () => {
  const { registry, dispatcher, job, id, a, joined } = await setUp();
  registry.leave(a);
  job.work!.gridOf({ kind: "trace", frame: 1 })!.finish(area);
  expect(dispatcher.start(joined("b"), id)).toBe("skip");
});
