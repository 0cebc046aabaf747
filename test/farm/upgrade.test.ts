// The fixture holds a data folder that Rayfarm 0.1.0 wrote (`data/`), and what it answered then (`released/`).
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { jobSchema, type Job } from "@rayfarm/protocol";
import { afterAll, beforeAll, expect, test } from "vitest";
import { until } from "./service.js";
import { TestFarm } from "./test-farm.js";

const FIXTURE = fileURLToPath(new URL("fixtures/data-0.1.0.tar.gz", import.meta.url));

let farm: TestFarm;
let released: Job[];

beforeAll(async () => {
  farm = await TestFarm.create();
  execFileSync("tar", ["-xzf", FIXTURE, "-C", farm.folder]);
  released = JSON.parse(String(await farm.read("released/jobs.json"))).jobs;
  farm.coordinatorArgs = ["--log-level", "debug"];
  await Promise.all([farm.startRedis(), farm.startCoordinator()]);
  // Killed in the middle of the conversion.
  await farm.coordinator.printed("Frame compacted");
  await farm.coordinator.kill();
  await farm.startCoordinator();
});
afterAll(() => farm.stop());

test("every job of 0.1.0 is there as it stood", async () => {
  expect(released.map(({ state }) => state).sort()).toEqual(["done", "done", "done", "failed", "paused", "queued"]);
  for (const { id, name, state, error, progress, framesDone, settings, createdAt } of released) {
    const job = await farm.client.job(id);
    expect(job).toMatchObject({
      name: name.replace("\u202e", ""),
      state,
      error,
      progress,
      framesDone,
      settings,
      createdAt,
    });
    jobSchema.parse(job);
  }
});

test("its finished frames become EXRs, and 0.1.0 is kept out", async () => {
  const done = released.reduce((sum, { framesDone }) => sum + framesDone, 0);
  const files = async (type: string) =>
    (await readdir(join(farm.data, "jobs"), { recursive: true })).filter((name) => name.endsWith(type));
  await until("every EXR", async () => (await files(".exr")).length === done);
  const hasBoth = async () =>
    (await files(".exr")).some((name) => existsSync(join(farm.data, "jobs", name.replace(".exr", ".pixels"))));
  await until("their buckets to go", async () => !(await hasBoth()));
  expect(String(await farm.read("data/format"))).toBe("2\n");
});

test("its finished frames download with the same bytes, those of a paused job too", async () => {
  const files = (await readdir(join(farm.folder, "released"))).filter((file) => file !== "jobs.json");
  expect(files).toHaveLength(12);
  for (const file of files) {
    const [id, frame, format] = file.split(/[-.]/);
    const answer = await farm.fetch(`/api/v1/jobs/${id}/frames/${frame}/picture?format=${format}`);
    expect(Buffer.from(await answer.arrayBuffer()).equals(await farm.read(`released/${file}`)), file).toBe(true);
    expect((await farm.fetch(`/api/v1/jobs/${id}/thumbnail?frame=${frame}`)).status).toBe(200);
  }
});

test("its unfinished jobs are rendered wholly by this version", async () => {
  const [paused, queued] = ["paused", "queued"].map((state) => released.find((job) => job.state === state)!.id);
  expect(await farm.client.act(paused, "resume")).toMatchObject({ state: "queued", progress: 0, framesDone: 0 });
  await farm.startWorker();
  await farm.result(queued);
  await farm.result(paused, { frame: 6 });
});
