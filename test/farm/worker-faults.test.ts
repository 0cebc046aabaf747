import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { FaultyFarm } from "./faulty-farm.js";
import { until } from "./service.js";

const rig = FaultyFarm.forFile({ workers: ["a"] });

const stateOf = async (name: string) => (await rig.farm.worker(name))?.state;
const becomes = (name: string, state: string) => until(`${name} ${state}`, async () => (await stateOf(name)) === state);

test("a job that nothing disturbs has the bytes of a local render, and its scene is loaded once", async () => {
  const { id } = await rig.farm.submit(rig.scene, {}, { bucket: 16 });
  await rig.expectLocalBytes(id);
  expect(rig.worker("a").log("Loading a scene")).toHaveLength(1);
});

test("duplicate, short, corrupt and broken-off uploads, and lost answers, change nothing", async () => {
  const job = await rig.midJob();
  const relay = rig.relay("a");
  relay.damage.push("duplicate", "short", "cut short", "lost answer", "corrupt", "duplicate", "corrupt");
  rig.allowUploads(Infinity);
  await rig.expectLocalBytes(job);
  expect(relay.seen.filter(({ status }) => status === 422)).toHaveLength(3);
});

test("a corrupt file in a worker's cache is fetched again", async () => {
  const cache = join(rig.farm.cacheOf("a"), "assets");
  const files = await readdir(cache);
  expect(files).toHaveLength(2);
  for (const file of files) await writeFile(join(cache, file), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  await rig.expectLocalBytes((await rig.farm.submit(rig.scene)).id);
});

test("a tracer that is killed costs its worker only a task", async () => {
  const job = await rig.midJob();
  expect(rig.worker("a").signalChildren("SIGKILL")).toBe(true);
  rig.allowUploads(Infinity);
  await rig.expectLocalBytes(job);
  expect(rig.worker("a").isRunning).toBe(true);
});

test("the same bucket's worker is killed five times", async () => {
  rig.allowUploads(0);
  const { id } = await rig.farm.submit(rig.scene, {}, { bucket: 128 });
  for (let kills = 0; kills < 5; kills++) {
    await until("the bucket", () => rig.relay("a").uploadsWaiting > 0);
    await rig.worker("a").kill();
    await until("the hang-up", () => rig.relay("a").uploadsWaiting === 0);
    await rig.startWorker("a");
  }
  rig.allowUploads(Infinity);
  await rig.expectLocalBytes(id);
});

test("a worker is killed while it trains a guiding field", async () => {
  // Training covers the whole picture, so for a small region it is nearly all of the work.
  const overrides = { width: 768, height: 768, samples: 6, guiding: true };
  const region = { x: 368, y: 368, width: 32, height: 32 };
  const flags = ["--size", "768x768", "--samples", "6", "--guiding", "--region", "368,368,32,32"];
  const loads = rig.worker("a").log("Loading a scene").length;
  rig.allowUploads(0);
  const { id } = await rig.farm.submit(rig.scene, overrides, { bucket: 16, region });
  await until("the load", () => rig.worker("a").log("Loading a scene").length > loads);
  await sleep(300);
  expect(rig.relay("a").uploadsWaiting).toBe(0);
  await rig.worker("a").kill();
  rig.allowUploads(Infinity);
  await Promise.all([rig.startWorker("a"), rig.farm.run("render", rig.scene, ...flags, "-o", "guided.exr")]);
  expect((await rig.farm.result(id)).equals(await rig.farm.read("guided.exr"))).toBe(true);
});

test("a bucket that outlasts its lease keeps its lock and its worker", async () => {
  const { id } = await rig.farm.submit(rig.scene, { width: 256, height: 256, samples: 1_000_000 }, { bucket: 256 });
  const { task } = await until("the bucket", async () => {
    const worker = await rig.farm.worker("a");
    return worker?.task?.job === id && worker.task.kind === "trace" && worker;
  });
  await until("more than a lease", async () => (await rig.farm.worker("a"))!.lastSeenAt > task!.since + 4000);
  expect(await rig.farm.redisCommand("keys", `*${id}-bucket-*:lock`)).toHaveLength(1);
  expect((await rig.farm.worker("a"))!.task).toEqual(task);
});

test("a worker that joins late helps at once, and takes over from one that is stuck", async () => {
  const job = await rig.midJob();
  await rig.startWorker("b");
  await rig.expectLocalBytes(job);
  expect(rig.relay("a").uploadsAllowed).toBe(0);
  await becomes("a", "idle");
});

test("a worker is frozen, and resumed after its buckets have gone to another", async () => {
  const job = await rig.midJob();
  rig.worker("a").signal("SIGSTOP");
  await becomes("a", "lost");
  rig.worker("a").signal("SIGCONT");
  rig.allowUploads(Infinity);
  await rig.expectLocalBytes(job);
  await becomes("a", "idle");
});

test("a worker is cut off from the coordinator, though not from Redis", async () => {
  const job = await rig.midJob();
  rig.relay("a").isCut = true;
  rig.allowUploads(Infinity);
  await rig.expectLocalBytes(job);
  await becomes("a", "lost");
  rig.relay("a").isCut = false;
  await becomes("a", "idle");
});

test("SIGTERM hands buckets back without waiting for a lease", async () => {
  const job = await rig.midJob("b");
  expect(await rig.worker("b").kill("SIGTERM")).toBe(0);
  expect(await stateOf("b")).toBeUndefined();
  expect(rig.relay("b").seen).toContainEqual(
    expect.objectContaining({ path: expect.stringMatching(/leave$/), status: 204 }),
  );
  expect(rig.farm.coordinator.log("Task taken back")).toContainEqual(
    expect.objectContaining({ job, frame: 1, worker: "b", reason: "worker-left" }),
  );
  rig.allowUploads(Infinity);
  await rig.expectLocalBytes(job);
});

test("a worker that keeps failing is set aside, and the job goes on", async () => {
  const job = await rig.midJob();
  await rig.startWorker("broken", { args: ["--cache", await rig.farm.write("not-a-folder", "")] });
  await becomes("broken", "set-aside");
  expect((await rig.farm.worker("broken"))!.problem).toContain("not-a-folder");
  rig.allowUploads(Infinity);
  await rig.expectLocalBytes(job);
  await rig.worker("broken").kill("SIGTERM");
});

test("a drained worker delivers what it holds, and exits", async () => {
  const job = await rig.midJob();
  await rig.farm.client.drain("a");
  expect(await stateOf("a")).toBe("draining");
  rig.allowUploads(Infinity);
  expect(await rig.worker("a").exited).toBe(0);
  expect(rig.witness.acknowledged.length).toBeGreaterThan(3);
  expect((await rig.farm.jobWhen(job, ({ waiting }) => waiting)).waiting).toContain("No workers");
});
