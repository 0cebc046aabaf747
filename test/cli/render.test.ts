import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { until } from "../farm/service.js";
import { sandboxWith, meanDifference, readExr, readPng } from "./helpers.js";
import { ballScene, glb, torus } from "./models.js";

const sky = (color: number, samples = 1) => ({
  render: { width: 9, height: 5, samples },
  environment: { type: "color", color },
});

test("threads and bucket size change no byte, and a still leaves no other file", async () => {
  const sandbox = sandboxWith({ "scene.json": ballScene() });
  const ways = ["--threads 1", "--threads 3 --bucket 8", "--threads 2 --bucket 21"];
  for (const [i, way] of ways.entries()) {
    await sandbox.run(
      `render scene.json --samples 32 --noise 0.1 --denoise --passes ${way} -o ${i}/a.png -o ${i}/a.exr`,
    );
  }
  expect(sandbox.list("0")).toEqual(["a.exr", "a.png"]);
  expect(sandbox.pictures("1")).toEqual(sandbox.pictures("0"));
  expect(sandbox.pictures("2")).toEqual(sandbox.pictures("0"));
});

test("exposure shapes a PNG and leaves an EXR alone", async () => {
  const sandbox = sandboxWith({ "sky.json": sky(0.72) });
  await sandbox.run("render sky.json --exposure -2 --size 7X3 --bit-depth 16 -o a.PNG -o a.exr");
  const png = readPng(sandbox.read("a.PNG"));
  expect(png).toMatchObject({ width: 7, height: 3, depth: 16, alpha: false });
  expect(png.at(3, 1)).toEqual([118, 118, 118, 255]);
  expect(readExr(sandbox.read("a.exr"))).toEqual(Array(63).fill(expect.closeTo(0.72, 5)));
});

test.each(["", " --denoise --noise 0.1 --exposure auto"])("a region has the full frame's pixels%s", async (options) => {
  const sandbox = sandboxWith({ "scene.json": ballScene() });
  await sandbox.run(`render scene.json --size 150x100 --samples 16${options} -o full.png`);
  await sandbox.run(`render scene.json --size 150x100 --samples 16${options} --region 51,43,22,13 -o crop.png`);
  const [full, crop] = [readPng(sandbox.read("full.png")), readPng(sandbox.read("crop.png"))];
  expect(crop).toMatchObject({ width: 22, height: 13 });
  const inFull = Array.from({ length: 22 * 13 }, (_, i) => full.at(51 + (i % 22), 43 + Math.floor(i / 22)));
  expect([...crop.data]).toEqual(inFull.flat());
});

test("denoising brings a picture nearer to the converged one", async () => {
  const sandbox = sandboxWith({ "scene.json": ballScene() });
  await sandbox.run("render scene.json --size 96x64 --samples 256 --seed 1 -o truth.exr");
  await sandbox.run("render scene.json --size 96x64 -o noisy.exr");
  await sandbox.run("render scene.json --size 96x64 --denoise --half -o clean.exr");
  const errorOf = (name: string) => meanDifference(readExr(sandbox.read(name)), readExr(sandbox.read("truth.exr")));
  expect(errorOf("clean.exr")).toBeLessThan(errorOf("noisy.exr"));
});

test("init writes a scene that checks and renders, and never replaces a file", async () => {
  const sandbox = sandboxWith();
  await sandbox.run("init");
  expect(await sandbox.json("check scene.yaml")).toMatchObject({ ok: true, instances: 4, lights: 1 });
  await sandbox.run("render scene.yaml --size 32x18 --samples 2 -o a.png");
  sandbox.write("scene.yaml", "# mine");
  expect((await sandbox.attempt("init")).status).toBe(2);
  expect(sandbox.read("scene.yaml").toString()).toBe("# mine");
});

test("check lists files, triangles and memory, and goes on past a bad scene", async () => {
  const scene = { objects: [0, 3].map((x) => ({ type: "model", file: "ring.glb", translate: [x, 0, 0] })) };
  const sandbox = sandboxWith({ "ring.glb": await glb(torus(1800)), "two.json": scene, "bad.json": "{" });
  const { status, stdout, stderr } = await sandbox.attempt("check bad.json two.json");
  expect(status).toBe(2);
  expect(stderr).toContain("bad.json");
  expect(stdout).toMatch(/3,600 triangles \(1,800 unique[^]*memory +about \d[^]*two\.json[^]*ring\.glb/);
});

test("--watch renders coarse first, follows changes and outlives a mistake", async () => {
  const sandbox = sandboxWith({ "sky.json": sky(0, 8) });
  const watcher = sandbox.start("render sky.json --watch -o a.png");
  await watcher.printed("Waiting for a change");
  expect(watcher.stderr).toMatch(/with 1 sample .*\n(.*\n)*.*with 8 samples/);

  sandbox.write("sky.json", { ...sky(1), objects: [{ type: "model", file: "late.glb", translate: [0, 0, 0] }] });
  await watcher.printed("late.glb");
  expect(readPng(sandbox.read("a.png")).at(0, 0)).toEqual([0, 0, 0, 255]);
  sandbox.write("late.glb", await glb(torus(50)));
  await until("the new picture", () => readPng(sandbox.read("a.png")).at(0, 0)[0] > 0);

  await watcher.kill("SIGINT");
  expect(sandbox.list()).toEqual(["a.png", "late.glb", "sky.json"]);
});

test("a transparent turntable's shadow fades out before the picture's edge", async () => {
  const sandbox = sandboxWith({ "ring.glb": await glb(torus(200)) });
  await sandbox.run("turntable ring.glb --frames 1 --size 48x48 --samples 32 --transparent -o a.png");
  const png = readPng(sandbox.read("a.png"));
  const pixels = Array.from({ length: 48 * 48 }, (_, i) => ({ x: i % 48, y: Math.floor(i / 48) }));
  const border = pixels.filter(({ x, y }) => x % 47 === 0 || y % 47 === 0);
  expect(Math.max(...border.map(({ x, y }) => png.at(x, y)[3]))).toBeLessThanOrEqual(2);
  const shadow = pixels.map(({ x, y }) => png.at(x, y)).filter(([red, , , alpha]) => red === 0 && alpha > 20);
  expect(shadow.length).toBeGreaterThan(20);
});

test("an output may not replace a file of the scene by way of a link", async () => {
  const sandbox = sandboxWith({
    "sky.json": sky(1),
    "s.json": { environment: { type: "image", file: "maps/sky.png" } },
  });
  await sandbox.run("render sky.json -o maps/sky.png");
  symlinkSync(sandbox.path("maps"), sandbox.path("out"), "junction");
  const { status, stderr } = await sandbox.attempt("render s.json --size 4x4 -o out/sky.png");
  expect(stderr).toContain("would replace a file of the scene");
  expect(status).toBe(2);
});

test("wildcards that the shell left alone are expanded", async () => {
  const sandbox = sandboxWith({ "a (1)/x.json": sky(1), "a (1)/y.json": sky(1), "a (1)/z.txt": "" });
  await sandbox.run(["render", "a (1)/*.json", "-o", "near/{name}.png"]);
  await sandbox.run(["render", sandbox.path("a (1)/?.json"), "-o", "far/{name}.png"]);
  for (const folder of ["near", "far"]) expect(Object.keys(sandbox.pictures(folder))).toEqual(["x.png", "y.png"]);
  expect((await sandbox.attempt("check *.glb")).stderr).toContain("*.glb does not exist");
});

test("glowing triangles do not fill the JavaScript heap", async () => {
  const objects = [{ type: "model", file: "ring.glb", material: { type: "emissive", intensity: 2 } }];
  const scene = { ...sky(0), render: { width: 16, height: 16, samples: 1, maxBounces: 0 }, objects };
  const sandbox = sandboxWith({ "ring.glb": await glb(torus(200_000)), "scene.json": scene });
  const outcome = await sandbox.attempt("render scene.json -o a.exr", { NODE_OPTIONS: "--max-old-space-size=64" });
  expect(outcome).toMatchObject({ status: 0 });
  expect(Math.max(...readExr(sandbox.read("a.exr")))).toBe(2);
});
