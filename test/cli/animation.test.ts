import { expect, test } from "vitest";
import { until } from "../farm/service.js";
import { readExr, sandboxWith, meanDifference, readPng, readVideo } from "./helpers.js";
import { ballScene, glb, torus } from "./models.js";

const SMALL = "--size 32x24 --samples 2";

test("a second run renders only frames that are missing or damaged", async () => {
  const sandbox = sandboxWith({ "scene.json": ballScene() });
  const line = "render scene.json --frames 1,2-4x2 -o out/####.exr";
  await sandbox.run(line);
  const first = sandbox.pictures("out");
  expect(Object.keys(first)).toEqual(["0001.exr", "0002.exr", "0004.exr"]);
  expect(new Set(Object.keys(first).map((name) => readExr(sandbox.read(`out/${name}`)).join())).size).toBe(3);

  const stamp = sandbox.stamp("out/0001.exr");
  sandbox.remove("out/0002.exr");
  sandbox.write("out/0004.exr", sandbox.read("out/0001.exr"));
  sandbox.write("out/.rayfarm-ledger", `${sandbox.read("out/.rayfarm-ledger").toString()}\n{"file":"00`);
  expect(await sandbox.json(line)).toMatchObject({ state: "done", framesKept: 1 });
  expect(sandbox.stamp("out/0001.exr")).toBe(stamp);
  expect(sandbox.pictures("out")).toEqual(first);
  expect(await sandbox.json(`${line} --threads 1 --bucket 8`)).toMatchObject({ framesKept: 3 });
});

test("no frame is kept once the scene, one of its files or a setting has changed", async () => {
  const scene = { objects: [{ type: "model", file: "ring.glb" }] };
  const sandbox = sandboxWith({ "scene.json": scene, "ring.glb": await glb(torus(50)) });
  const kept = async (options = "") =>
    (await sandbox.json(`render scene.json ${SMALL} -o ####.exr${options}`)).framesKept;
  expect([await kept(), await kept()]).toEqual([0, 1]);
  sandbox.write("ring.glb", await glb(torus(50), { color: [0, 0, 1] }));
  expect(await kept()).toBe(0);
  sandbox.write("scene.json", { ...scene, render: { seed: 5 } });
  expect(await kept()).toBe(0);
  for (const options of [" --half", " --half --seed 2", " --half --seed 2 --region 0,0,8,8"]) {
    expect(await kept(options)).toBe(0);
  }
});

test("frames that were not asked for stay, with a warning if they are stale", async () => {
  const sandbox = sandboxWith({ "scene.json": ballScene() });
  await sandbox.run("render scene.json --frames 1-3 -o ##.exr");
  expect((await sandbox.run("render scene.json --frames 2 -o ##.exr")).stderr).not.toContain("warning");
  expect((await sandbox.run("render scene.json --frames 2 --seed 1 -o ##.exr")).stderr).toContain("01.exr and 1 more");
  expect(Object.keys(sandbox.pictures("."))).toHaveLength(3);
});

test.each(["SIGINT", "SIGKILL"] as const)("a run ended by %s is finished by the next", async (signal) => {
  const sandbox = sandboxWith({ "scene.json": ballScene() });
  const endless = sandbox.start("render scene.json --frames 1-5000 -o out/####.png");
  await until("a frame", () => sandbox.list().includes("out/0003.png"));
  expect(await endless.kill(signal)).toBe(signal);
  if (signal === "SIGINT") expect(sandbox.list().filter((name) => name.includes("partial"))).toEqual([]);
  for (const name of Object.keys(sandbox.pictures("out"))) expect(readPng(sandbox.read(`out/${name}`)).width).toBe(45);

  expect(await sandbox.json("render scene.json --frames 1-3,5000 -o out/####.png")).toMatchObject({ framesKept: 3 });
  expect(sandbox.list().filter((name) => name.includes("partial"))).toEqual([]);
});

test("a video holds the whole animation in its true colours, and is made again from kept EXRs", async () => {
  const sandbox = sandboxWith({ "shot.glb": await glb(torus(200), { seconds: 1 }) });
  await sandbox.run(`render shot.glb ${SMALL} --fps 4 --frames all -o png/####.png`);
  const line = `render shot.glb ${SMALL} --fps 4 -o out/####.exr -o out/shot.mp4`;
  await sandbox.run(line);
  const pictures = Object.keys(sandbox.pictures("png")).map((name) => readPng(sandbox.read(`png/${name}`)).data);
  const frames = readVideo(sandbox.path("out/shot.mp4"), 32, 24);
  expect(frames.length).toBeGreaterThanOrEqual(4);
  expect(frames).toHaveLength(pictures.length);
  frames.forEach((frame, i) => expect(meanDifference(frame, pictures[i])).toBeLessThan(5));
  expect(sandbox.list("out").filter((name) => !name.endsWith(".exr"))).toEqual([".rayfarm-ledger", "shot.mp4"]);

  expect((await sandbox.run(line)).stderr).toContain("Up to date");
  const stamp = sandbox.stamp("out/0002.exr");
  sandbox.remove("out/shot.mp4");
  await sandbox.run(line);
  expect(readVideo(sandbox.path("out/shot.mp4"), 32, 24)).toEqual(frames);
  expect(sandbox.stamp("out/0002.exr")).toBe(stamp);
});

test("every kind of video takes an odd size, and those with alpha keep it", async () => {
  const sandbox = sandboxWith({ "ring.glb": await glb(torus(200)) });
  const videos = { "a.mp4": 255, "a.mkv": 255, "a.webm": 0, "a.mov": 0, "50% -a.gif": 0 };
  const outputs = Object.keys(videos).flatMap((name) => ["-o", name]);
  await sandbox.run([..."turntable ring.glb --frames 3 --size 33x25 --samples 1 --transparent".split(" "), ...outputs]);
  for (const [name, cornerAlpha] of Object.entries(videos)) {
    const padding = /mov|gif/.test(name) ? 0 : 1;
    const corners = readVideo(sandbox.path(name), 33 + padding, 25 + padding).map((frame) => frame[3]);
    expect({ name, corners }).toEqual({ name, corners: Array(3).fill(expect.closeTo(cornerAlpha, -1)) });
  }
});

test("in a catalogue, a bad model fails alone and unchanged ones are not rendered again", async () => {
  const ring = await glb(torus(200));
  const sandbox = sandboxWith({ "a.glb": ring, "bad.glb": ring.subarray(0, 900), "b ##é.glb": ring });
  const options = `--frames 2 ${SMALL} --transparent -o out/{name}/##.png --json`.split(" ");
  const run = async () => {
    const { status, stdout, stderr } = await sandbox.attempt([
      "turntable",
      "a.glb",
      "bad.glb",
      "b ##é.glb",
      ...options,
    ]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/error: .*bad\.glb/);
    return JSON.parse(stdout);
  };
  expect(await run()).toMatchObject([{ state: "done" }, { input: "bad.glb", state: "failed" }, { state: "done" }]);
  expect(Object.keys(sandbox.pictures("out"))).toEqual(["a/01.png", "a/02.png", "b ##é/01.png", "b ##é/02.png"]);
  const { data } = readPng(sandbox.read("out/a/01.png"));
  const alphas = [...data].filter((_, i) => i % 4 === 3);
  expect([Math.min(...alphas), Math.max(...alphas)]).toEqual([0, 255]);

  sandbox.write("a.glb", await glb(torus(100)));
  expect(await run()).toMatchObject([{ framesKept: 0 }, { state: "failed" }, { framesKept: 2 }]);
});
