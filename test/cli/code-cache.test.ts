import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { ballScene } from "./models.js";
import { CliSandbox } from "./sandbox.js";

let sandbox: CliSandbox;
beforeEach(() => void (sandbox = new CliSandbox({ "scene.json": ballScene() })));
afterEach(() => sandbox.close());

function cacheFiles(): string[] {
  const folder = join(sandbox.env.RAYFARM_HOME!, "code-cache");
  return readdirSync(folder).map((name) => join(folder, name));
}

const stamps = (): number[] => cacheFiles().map((file) => statSync(file).mtimeMs);

test("a second render writes no code, and gives the same picture", async () => {
  await sandbox.run("render scene.json -o first.png");
  const before = stamps();
  await sandbox.run("render scene.json -o second.png");
  expect(stamps()).toEqual(before);
  expect(sandbox.read("second.png").equals(sandbox.read("first.png"))).toBe(true);
});

test("damaged code is replaced", async () => {
  const { stdout } = await sandbox.run("check scene.json");
  for (const file of cacheFiles()) writeFileSync(file, readFileSync(file).fill(7, 64));
  const damaged = stamps();
  expect((await sandbox.run("check scene.json")).stdout).toBe(stdout);
  expect(stamps().filter((stamp, index) => stamp === damaged[index])).toEqual([]);
});

test("a home that cannot be written only costs time", async () => {
  const { status, stderr } = await sandbox.attempt("check scene.json", { RAYFARM_HOME: sandbox.path("scene.json") });
  expect([status, stderr]).toEqual([0, ""]);
});

test("NODE_DISABLE_COMPILE_CACHE switches it off", async () => {
  const env = { NODE_DISABLE_COMPILE_CACHE: "1", RAYFARM_HOME: sandbox.path("home") };
  expect((await sandbox.attempt("render scene.json -o a.png", env)).status).toBe(0);
  expect(sandbox.list("home")).toEqual([]);
});
