import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FaultyFarm } from "./faulty-farm.js";
import { Relay } from "./relay.js";
import { until } from "./service.js";

const rig = FaultyFarm.forFile();

const waitsFor = (job: string, reason: string) => rig.farm.jobWhen(job, ({ waiting }) => waiting?.includes(reason));

test("the coordinator is killed while `submit` follows the job, and leaves a torn write", async () => {
  const { farm } = rig;
  const job = await rig.midJob();
  const submit = farm.spawn(["submit", rig.scene, "-o", "followed.exr"]);
  await submit.printed(job);
  const { progress } = await farm.client.job(job);
  await farm.coordinator.kill();
  const [folder] = await readdir(join(farm.data, "jobs"));
  await writeFile(join(farm.data, "jobs", folder, "1.pixels"), randomBytes(1001), { flag: "a" });

  await farm.startCoordinator();
  expect(await farm.client.job(job)).toMatchObject({ state: "rendering", progress });
  rig.allowUploads(Infinity);
  expect(await submit.exited).toBe(0);
  expect((await farm.read("followed.exr")).equals(rig.local)).toBe(true);
});

test("Redis is killed, and comes back empty", async () => {
  const job = await rig.midJob();
  await rig.farm.redis.kill();
  rig.allowUploads(Infinity);
  await waitsFor(job, "Redis");
  await rig.farm.startRedis();
  await rig.expectLocalBytes(job);
});

test("Redis runs out of memory, and gets more", async () => {
  const job = await rig.midJob();
  await rig.farm.redisCommand("config", "set", "maxmemory", "1");
  rig.allowUploads(Infinity);
  await waitsFor(job, "out of memory");
  await rig.farm.redisCommand("config", "set", "maxmemory", "0");
  await rig.expectLocalBytes(job);
});

// Only Linux can put a limit on the files of a running process.
test.runIf(process.platform === "linux")("the coordinator's disk is full, and then freed", async () => {
  const limitFiles = (bytes: string) =>
    execFileSync("prlimit", [`--pid=${rig.farm.coordinator.pid}`, `--fsize=${bytes}:`]);
  // The first cuts off the pixels; the second lets those through and stops the database.
  for (const bytes of ["14000", "100000"]) {
    const job = await rig.midJob();
    limitFiles(bytes);
    rig.allowUploads(Infinity);
    await waitsFor(job, "disk");
    expect(rig.witness.acknowledged).toHaveLength(3);
    limitFiles("unlimited");
    await rig.expectLocalBytes(job);
    await rig.removeJobs();
  }
});

test("the command is killed while it uploads, and again while it downloads", async () => {
  const { farm } = rig;
  const relay = await Relay.start(farm.url);
  const { id } = await farm.submit(rig.scene);
  await farm.client.remove(id);

  relay.stall = /\/assets\?/;
  const uploading = farm.spawn(["submit", rig.scene], { RAYFARM_URL: relay.url });
  await until("half an upload", () => relay.stalled === 1);
  await uploading.kill();
  await until("its scraps to go", async () => (await readdir(join(farm.data, "scratch"))).length === 0);
  expect(await readdir(join(farm.data, "assets"))).toEqual([]);
  expect((await farm.client.jobs()).total).toBe(0);

  expect((await farm.run("submit", rig.scene)).trim()).toBe(id);
  relay.stall = /\/picture\?/;
  const downloading = farm.spawn(["get", id, "--wait", "-o", "got.exr"], { RAYFARM_URL: relay.url });
  await until("half a download", () => relay.stalled === 2);
  await downloading.kill();
  relay.close();
  expect(await readdir(farm.folder)).not.toContain("got.exr");

  await farm.run("get", id, "-o", "got.exr");
  expect((await farm.read("got.exr")).equals(rig.local)).toBe(true);
});

test("all is killed and started backward: worker, coordinator, Redis", async () => {
  const { farm } = rig;
  const job = await rig.midJob();
  await Promise.all([farm.redis.kill(), farm.coordinator.kill(), rig.worker("a").kill()]);
  rig.allowUploads(Infinity);
  const joining = rig.startWorker("a");
  await rig.worker("a").printed("Trying again");
  await farm.startCoordinator();
  await joining;
  await waitsFor(job, "Redis");
  await farm.startRedis();
  await rig.expectLocalBytes(job);
});

test("a second coordinator cannot share a data folder, nor read one of another format", async () => {
  const { farm } = rig;
  const start = (data: string) => farm.spawn(["coordinator", "--redis", farm.redisUrl, "--data", data, "--port", "0"]);
  await farm.write("format", "999\n");
  const [second, newer] = [start(farm.data), start(farm.folder)];
  expect([await second.exited, await newer.exited]).toEqual([2, 2]);
  expect(second.stderr).toContain("Another coordinator");
  expect(newer.stderr).toContain('data format "999"');
});

test("with the default timings, BullMQ gives a killed worker's bucket to one that has other work", async () => {
  const { farm } = rig;
  expect(await farm.coordinator.kill("SIGTERM")).toBe(0);
  farm.coordinatorArgs = ["--log-level", "debug"];
  await farm.startCoordinator();
  // One bucket for the first job; the second keeps the other worker from being idle, and so from speculating.
  rig.allowUploads(0);
  const { id } = await farm.submit(rig.scene, {}, { bucket: 128 });
  await until("the bucket", () => rig.relay("a").uploadsWaiting > 0);
  const { bucket } = farm.coordinator.log("Task started").at(-1)!;
  await farm.client.drain("a");
  await farm.submit(rig.scene, { width: 4096, height: 4096, samples: 64 }, { bucket: 32 });
  await rig.startWorker("b");
  await rig.worker("a").kill();
  await rig.expectLocalBytes(id);
  expect(farm.coordinator.log("Task taken back")).toMatchObject([{ bucket, worker: "a", reason: "worker-lost" }]);
  expect(farm.coordinator.log("Task started")).toContainEqual(expect.objectContaining({ bucket, worker: "b" }));
});
