import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { freePort } from "../farm/service.js";
import { CliSandbox } from "./sandbox.js";
import { ballScene, glb, torus } from "./models.js";

let sandbox: CliSandbox;
let files: string[];

beforeAll(async () => {
  const ring = await glb(torus(50));
  const textured = { type: "lambertian", color: { type: "image", file: "paint.png" } };
  const inputs = {
    // It would take hours, so a refusal must come before the render.
    "slow.json": ballScene({ render: { width: 2000, height: 2000, samples: 100_000 } }),
    "typo.yaml": "render:\n  width: 8\n  sampels: 4\n",
    "textured.json": { objects: [{ type: "sphere", material: textured }] },
    "paint.png": Buffer.from(
      "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
      "base64",
    ),
    "cut.glb": ring.subarray(0, 300),
    "a/ring.glb": ring,
    "b/ring.glb": ring,
    "folder.png/x": "",
  };
  sandbox = new CliSandbox(inputs, { RAYFARM_URL: `http://127.0.0.1:${await freePort()}` });
  files = sandbox.list();
});
afterAll(() => sandbox.close());

test.concurrent.for([
  ["render typo.yaml -o a.png", 2, /typo\.yaml.*3[^]*sampels[^]*samples/],
  ["render nowhere.glb -o a.png", 2, /nowhere\.glb/],
  ["render cut.glb -o out/a.png", 2, /cut\.glb/],
  ["render slow.json", 2, /--output/],
  ["render slow.json -o a.tiff", 2, /\.png, \.exr/],
  ["render slow.json -o a.png --samples many", 2, /--samples.*number/],
  ["render slow.json -o a.png --samples 0", 2, /samples/],
  ["render slow.json -o a.png --size 99999x99999", 2, /32,?768/],
  ["render slow.json -o a.png --tone-map filmic", 2, /agx/],
  ["render slow.json -o a.png --region 1990,0,20,20", 2, /2000x2000/],
  ["render slow.json -o a.png --passes", 2, /\.exr/],
  ["render slow.json -o ####.png --frames 1-10:5", 2, /1-10x5/],
  ["render slow.json -o a.png --frames 1-3", 2, /a-####\.png/],
  ["render slow.json -o folder.png", 2, /is a folder/],
  ["render slow.json -o slow.json/a.png", 2, /Cannot write slow\.json.a\.png/],
  ["render textured.json -o paint.png", 2, /would replace/],
  ["turntable a/ring.glb b/ring.glb -o out/{name}/####.png", 2, /a.ring\.glb and b.ring\.glb/],
  ["turntable a/ring.glb cut.glb -o {name}.gif --samples 0", 2, /^error: Options: samples.*\n$/],
  ["priority 3f2a 101", 2, /1 to 100/],
  ["rendr slow.json", 2, /Did you mean render/],
  ["token", 2, /--data/],
  ["status", 3, /rayfarm up/],
  ["submit slow.json -o a.png", 3, /rayfarm up/],
  ["worker", 3, /RAYFARM_WORKER_TOKEN/],
] as const)("rayfarm %s ends with %i, says why and writes nothing", async ([line, status, message], { expect }) => {
  const result = await sandbox.attempt(line);
  expect(result).toEqual({ status, stdout: "", stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
  expect(sandbox.list().filter((name) => !name.endsWith(".partial"))).toEqual(files);
});

test.each([
  ["render slow.json -o a.mp4", /needs ffmpeg/],
  ["up", /needs redis-server/],
])("rayfarm %s names the program that is missing", async (line, message) => {
  expect(await sandbox.attempt(line, { PATH: sandbox.folder })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test("with --json, a failure is JSON too", async () => {
  const { stdout } = await sandbox.attempt("render nowhere.glb -o a.png --json");
  expect(JSON.parse(stdout)).toEqual({ error: expect.stringContaining("nowhere.glb"), warnings: [] });
});

test("control characters in names never reach the terminal", async () => {
  const name = "\x1b[31m\x07\x9bred";
  for (const line of [`check ${name}.glb --json`, `render slow.json -o ${name}`, `render --${name}`, name]) {
    const { stdout, stderr } = await sandbox.attempt(line);
    expect(stderr).toMatch(/red|--output/);
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
  }
});

test("--version is the package's", async () => {
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  expect((await sandbox.run("--version")).stdout).toBe(`${version}\n`);
});

test("a local render loads nothing of the farm", async () => {
  // Node then names each module that is required.
  const own = new CliSandbox({ "scene.json": ballScene() }, { NODE_DEBUG: "module" });
  const { stderr } = await own.run("render scene.json --threads 1 -o a.exr").finally(() => own.close());
  expect(stderr).toContain("node:crypto");
  expect(stderr).not.toMatch(/\b(bullmq|ioredis|fastify|libsql|pino|sharp|node:https?)\b/);
});
