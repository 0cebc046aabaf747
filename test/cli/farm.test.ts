import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Relay } from "../farm/relay.js";
import { until } from "../farm/service.js";
import { TestFarm } from "../farm/test-farm.js";
import { sandboxWith, readVideo } from "./helpers.js";
import { ballScene, glb, torus } from "./models.js";

const SMALL = "--size 32x24 --samples 2";

let farm: TestFarm;
beforeAll(async () => {
  farm = await TestFarm.start({ workers: 2 });
});
afterAll(() => farm.stop());

const accessTo = ({ url, token }: TestFarm) => ({ RAYFARM_URL: url, RAYFARM_TOKEN: token });

test("an animated shot is the same locally and on the farm, and a second run fetches only what is missing", async () => {
  const sandbox = sandboxWith({ "shot.glb": await glb(torus(200), { seconds: 1 }) }, accessTo(farm));
  const shot = (folder: string) =>
    `shot.glb ${SMALL} --shutter 0.5 --frames 1-9x2 -o ${folder}/####.exr -o ${folder}.mp4`;
  await sandbox.run(`render ${shot("local")}`);
  const job = await sandbox.json(`submit ${shot("farm")}`);
  expect(job).toMatchObject({ id: expect.any(String), state: "done", progress: 1, frameCount: 5 });
  expect(sandbox.pictures("farm")).toEqual(sandbox.pictures("local"));
  expect(readVideo(sandbox.path("farm.mp4"), 32, 24)).toHaveLength(5);

  sandbox.remove("farm/0003.exr");
  expect(await sandbox.json(`submit ${shot("farm")}`)).toMatchObject({ id: job.id, framesKept: 4 });
  await sandbox.run(`remove ${job.id}`);
  sandbox.remove("farm/0005.exr");
  expect(await sandbox.json(`submit ${shot("farm")}`)).toMatchObject({ frameCount: 1, framesKept: 4 });
  expect(sandbox.pictures("farm")).toEqual(sandbox.pictures("local"));
});

test("a catalogue is the same locally and on the farm, where a bad model fails alone", async () => {
  const [red, blue] = [await glb(torus(200)), await glb(torus(100), { color: [0, 0, 1] })];
  const sandbox = sandboxWith({ "red.glb": red, "bad.obj": "v 0 0 0\nf 1 2 9\n", "blue.glb": blue }, accessTo(farm));
  const line = `turntable red.glb bad.obj blue.glb --frames 3 ${SMALL} --transparent --json`;
  await sandbox.attempt(`${line} -o local/{name}/####.png`);
  const { status, stdout } = await sandbox.attempt(`${line} -o farm/{name}/####.png --farm`);
  expect(status).toBe(1);
  const failed = { state: "failed", error: expect.stringContaining("bad.obj") };
  expect(JSON.parse(stdout)).toMatchObject([{ state: "done" }, failed, { state: "done" }]);
  expect(Object.keys(sandbox.pictures("farm"))).toHaveLength(6);
  expect(sandbox.pictures("farm")).toEqual(sandbox.pictures("local"));
});

test("a still for compositing is the same from render, submit and get", async () => {
  const sandbox = sandboxWith({ "scene.json": ballScene() }, accessTo(farm));
  const still =
    "scene.json --size 120x90 --samples 32 --noise 0.1 --denoise --passes --region 43,21,50,37 --exposure auto";
  const into = (folder: string) => `--half --bit-depth 16 -o ${folder}/a.exr -o ${folder}/a.png`;
  await sandbox.run(`render ${still} ${into("local")}`);
  const id = (await sandbox.run(`submit ${still} --bucket 24`)).stdout.trim();
  await sandbox.run(`get ${id} --wait ${into("got")}`);
  await sandbox.run(`submit ${still} ${into("farm")}`);
  expect(sandbox.read("local/a.exr").includes("albedo.R")).toBe(true);
  expect(sandbox.pictures("got")).toEqual(sandbox.pictures("local"));
  expect(sandbox.pictures("farm")).toEqual(sandbox.pictures("local"));
});

test("a wrong token ends with 3, and an unknown job with 2", async () => {
  const sandbox = sandboxWith({}, accessTo(farm));
  expect((await sandbox.attempt("status", { RAYFARM_TOKEN: "wrong" })).status).toBe(3);
  expect((await sandbox.attempt("get ffffffff -o a.png")).status).toBe(2);
});

test("a job can be steered, and whoever follows it learns that it was cancelled", async () => {
  const idle = await TestFarm.start({ workers: 0 });
  onTestFinished(() => idle.stop());
  const sandbox = sandboxWith({ "\x1b[2J.json": ballScene() }, accessTo(idle));
  const follower = sandbox.start("submit \x1b[2J.json -o a.png --priority 7");
  const { id } = await until("the job", async () => (await idle.client.jobs()).jobs[0]);

  expect(await sandbox.json(`status ${id}`)).toMatchObject({ id, state: "queued", progress: 0, priority: 7 });
  expect(await sandbox.attempt(`get ${id} -o b.png`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--wait"),
  });
  expect(await sandbox.json(`pause ${id}`)).toMatchObject({ state: "paused" });
  expect(await sandbox.json(`priority ${id} 90`)).toMatchObject({ priority: 90 });
  expect((await sandbox.run("top")).stdout).toMatch(new RegExp(`${id} .*paused .* 90`));
  expect(await sandbox.json(`resume ${id}`)).toMatchObject({ state: "queued" });
  expect(await sandbox.json(`cancel ${id}`)).toMatchObject({ state: "cancelled" });
  expect(await follower.exited).toBe(1);
  expect(follower.stderr).toContain("cancelled");
  expect(follower.stderr + (await sandbox.run("status")).stdout).not.toContain("\x1b");
  expect(await sandbox.json(`retry ${id}`)).toMatchObject({ state: "queued" });
  await sandbox.run(`remove ${id}`);
  expect(await sandbox.json("status")).toEqual([]);
  expect(sandbox.list()).toHaveLength(1);
});

test("frames arrive as they finish, and submit outlasts a restart of the coordinator", async () => {
  const shaky = await TestFarm.start({ workers: 0 });
  const relay = await Relay.start(shaky.url);
  onTestFinished(() => shaky.stop().then(() => relay.close()));
  const sandbox = sandboxWith({ "scene.json": ballScene() }, accessTo(shaky));
  await sandbox.run("render scene.json --frames 1-8 -o local/####.png");
  relay.uploadsAllowed = 4;
  await shaky.startWorker({ url: relay.url });

  const follower = sandbox.start("submit scene.json --frames 1-8 --bucket 64 -o farm/####.png");
  await until("a frame", () => sandbox.list().some((name) => /^farm.*png$/.test(name)));
  await shaky.coordinator.kill();
  await follower.printed("Lost the coordinator");
  await shaky.startCoordinator();
  relay.uploadsAllowed = Infinity;
  expect(await follower.exited).toBe(0);
  expect(sandbox.pictures("farm")).toEqual(sandbox.pictures("local"));
});
