import { execFileSync } from "node:child_process";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readLayers } from "../cli/exr-layers.js";
import { editedShot, SHOT_PIXELS } from "./scenes.js";
import { until } from "./service.js";
import { TestFarm } from "./test-farm.js";

let farm: TestFarm;
beforeAll(async () => void (farm = await TestFarm.start({ workers: 2 })));
afterAll(() => farm.stop());

const FRAMES = Array.from({ length: 24 }, (_, index) => index + 1);
const submit = async (line: string) => JSON.parse(await farm.run("submit", ...line.split(" "), "--json"));
const render = (line: string) => farm.run("render", ...line.split(" "), "--threads", "1");
const expectSame = async (a: string, b: string) =>
  expect((await farm.read(a)).equals(await farm.read(b)), a).toBe(true);

test("an edit to frames 21 to 24 traces those four", async () => {
  const first = await farm.submit(await farm.write("shot.json", editedShot(0)), {}, { frames: FRAMES });
  expect((await farm.jobWhen(first.id, ({ endedAt }) => endedAt)).samplesTraced).toBe(24 * 8 * SHOT_PIXELS);
  await farm.write("shot.json", editedShot(1));
  const line = "shot.json --frames 1-24 --exposure 1 -o";
  const [edited] = await Promise.all([submit(`${line} farm/##.png`), render(`${line} local/##.png`)]);
  expect(edited.samplesTraced).toBe(4 * 8 * SHOT_PIXELS);
  for (const name of ["01.png", "20.png", "21.png", "24.png"]) await expectSame(`farm/${name}`, `local/${name}`);
});

test("a frame that is not traced again has its own number in its EXR", async () => {
  await farm.write("same.json", { render: { width: 8, height: 8, samples: 1 }, objects: [{ type: "sphere" }] });
  const line = "same.json --pass cryptomatte";
  await submit(`${line} --frames 1 -o first.exr`);
  const [reused] = await Promise.all([
    submit(`${line} --frames 7 --fps 30 -o reused.exr`),
    render(`${line} --frames 7 --fps 30 -o seventh.exr`),
  ]);
  expect(reused.samplesTraced).toBe(0);
  expect(readLayers(await farm.read("reused.exr")).attributes.frame.readInt32LE()).toBe(7);
  await expectSame("reused.exr", "seventh.exr");
});

test("more samples trace the difference, denoising traces none, and the bytes are those of one render", async () => {
  const { id } = await farm.submit(
    await farm.write("still.json", editedShot(0)),
    { samples: 60, seed: 1 },
    { bucket: 8 },
  );
  await farm.result(id);
  const more = await farm.client.moreSamples(id, 256);
  await farm.write("more.exr", await farm.result(more.id));
  expect((await farm.client.job(more.id)).samplesTraced).toBe(196 * SHOT_PIXELS);

  const line = "still.json --seed 1 --samples 256";
  expect(await submit(`${line} -o again.exr --frames 1`)).toMatchObject({ id: more.id, samplesTraced: 0 });
  expect(await submit(`${line} --denoise -o clean.exr`)).toMatchObject({ samplesTraced: 0 });
  await Promise.all([render(`${line} -o local.exr`), render(`${line} --denoise -o local-clean.exr`)]);
  await expectSame("more.exr", "local.exr");
  await expectSame("clean.exr", "local-clean.exr");
});

test("each frame is loaded by one worker, and ends as no more than its EXR", async () => {
  const before = await farm.metric("frame_loads_total");
  const overrides = { seed: 2, denoise: true };
  const { id } = await farm.submit(await farm.write("loads.json", editedShot(0)), overrides, {
    frames: FRAMES,
    bucket: 8,
  });
  let sentBytes = 0;
  for (const frame of FRAMES) sentBytes += (await farm.result(id, { frame })).length;
  // The last frames may be shared.
  expect((await farm.metric("frame_loads_total")) - before).toSatisfy((loads) => loads >= 24 && loads <= 27);

  const folder = join(farm.data, "jobs", String(Math.max(...(await readdir(join(farm.data, "jobs"))).map(Number))));
  const sizes = await Promise.all((await readdir(folder)).map(async (name) => (await stat(join(folder, name))).size));
  const storedBytes = sizes.reduce((sum, size) => sum + size);
  expect((await farm.client.job(id)).bytes).toBe(storedBytes);
  expect(storedBytes).toBeLessThan(sentBytes);
});

test("one bad frame fails its job only when the others are done, and they download", async () => {
  const scene = await farm.write("bad.json", editedShot(0, { badFrame: 4 }));
  const { id } = await farm.submit(scene, { seed: 3, exposure: "auto" }, { frames: FRAMES.slice(0, 6) });
  const job = await farm.jobWhen(id, ({ endedAt }) => endedAt);
  expect(job).toMatchObject({
    state: "failed",
    framesDone: 5,
    failedFrames: [4],
    error: expect.stringMatching(/^Frame 4 failed/),
  });
  expect(await farm.spawn(["get", id, "-o", "bad/##.png"]).exited).toBe(1);
  expect((await readdir(join(farm.folder, "bad"))).filter((name) => name.endsWith(".png"))).toHaveLength(5);
});

test("a black picture is a warning of the job, and a job is removed when its time is up", async () => {
  const dark = { ...editedShot(0), environment: { type: "color", color: 0 } };
  const { id } = await farm.submit(await farm.write("dark.json", dark));
  await farm.jobWhen(id, ({ warnings }) => warnings.some((line) => line.includes("nearly black")));
  expect(await farm.run("status", id)).toContain("nearly black");
  expect(await submit("dark.json --keep 1s")).toMatchObject({ id, removeAt: expect.any(Number) });
  await until("its removal", async () => (await farm.fetch(`/api/v1/jobs/${id}`)).status === 404);
});

test("a job that cannot fit is warned of with the figures", async () => {
  await farm.write("huge.json", editedShot(0));
  const { id, warnings } = await submit("huge.json --size 16000x16000 --passes --frames 1-90000 --priority 1");
  const figures = expect.stringMatching(/needs about [\d.]+ GiB of the farm's disk, which has [\d.]+ .iB free\./);
  expect(warnings).toEqual([figures]);
  expect((await farm.jobWhen(id, ({ settings }) => settings)).warnings).toEqual([figures]);
  await farm.client.remove(id);
});

// Only Linux can put a limit on the files of a running process.
test.runIf(process.platform === "linux")("downloads need no room", async () => {
  const { id } = await farm.submit(await farm.write("full.json", editedShot(0)), { seed: 4 });
  const queries = [{}, { half: true }, { format: "png" as const }];
  const download = () => Promise.all(queries.map((query) => farm.result(id, query)));
  const before = await download();
  execFileSync("prlimit", [`--pid=${farm.coordinator.pid}`, "--fsize=0:"]);
  expect(await download()).toEqual(before);
  execFileSync("prlimit", [`--pid=${farm.coordinator.pid}`, "--fsize=unlimited:"]);
});

test("a scene waits for a worker that can hold it, and a restarted worker keeps its history", async () => {
  await farm.workers.get("w2")!.kill("SIGTERM");
  for (let round = 0; round < 2; round++) {
    await farm.workers.get("w1")!.kill();
    await farm.startWorker({ name: "w1", args: ["--memory", "10M"] });
  }
  await until("its earlier selves to go", async () => (await farm.client.workers()).length === 1);
  expect(await farm.client.workers()).toMatchObject([{ restarts: 2, problem: expect.stringContaining("2 times") }]);

  const { id } = await farm.submit(await farm.write("large.json", editedShot(0)), { seed: 5 });
  await farm.jobWhen(id, ({ waiting }) => waiting?.includes("GiB of memory"));
  await farm.startWorker({ name: "w2" });
  await farm.result(id);
  expect(await farm.worker("w1")).toMatchObject({ bucketsDone: 0, state: "idle" });
});
