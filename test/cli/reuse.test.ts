import { execFile } from "node:child_process";
import { promisify, stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { editedShot, SHOT_PIXELS } from "../farm/scenes.js";
import { until } from "../farm/service.js";
import { sandboxWith } from "./helpers.js";

const [CACHED, UNCACHED] = [{ RAYFARM_SUMS_CACHE_GIB: "1" }, { RAYFARM_SUMS_CACHE_GIB: "0" }];

test("an edit to frames 21 to 24 traces only those, by the files that are there or by the cache", async () => {
  const sandbox = sandboxWith({ "shot.json": editedShot(0) }, CACHED);
  const line = (folder: string) => `render shot.json --threads 1 --frames 1-24 -o ${folder}/##.png`;
  expect((await sandbox.json(line("out"))).samplesTraced).toBe(24 * 8 * SHOT_PIXELS);
  sandbox.write("shot.json", editedShot(1));
  expect(JSON.parse((await sandbox.attempt(`${line("out")} --json`, UNCACHED)).stdout)).toMatchObject({
    framesKept: 20,
    samplesTraced: 4 * 8 * SHOT_PIXELS,
  });
  expect((await sandbox.json(line("elsewhere"))).samplesTraced).toBe(4 * 8 * SHOT_PIXELS);
  expect(sandbox.pictures("elsewhere")).toEqual(sandbox.pictures("out"));
});

test("more samples trace the difference; exposure, tone map and denoising trace none", async () => {
  const sandbox = sandboxWith({ "shot.json": editedShot(0) }, CACHED);
  const traced = async (options: string) =>
    (await sandbox.json(`render shot.json --threads 1 ${options} -o a.png -o a.exr`)).samplesTraced / SHOT_PIXELS;
  const last = "--samples 256 --denoise --exposure auto --tone-map agx";
  expect([await traced("--samples 64"), await traced("--samples 256"), await traced(last)]).toEqual([64, 192, 0]);
  await sandbox.attempt(`render shot.json --threads 1 ${last} -o fresh/a.png -o fresh/a.exr`, UNCACHED);
  for (const name of ["a.png", "a.exr"]) expect(sandbox.read(name).equals(sandbox.read(`fresh/${name}`))).toBe(true);
});

test("a still that is killed goes on from its finished cells", async () => {
  const sandbox = sandboxWith({ "shot.json": editedShot(0) }, CACHED);
  const line = "render shot.json --threads 1 --size 256x256 --samples 8192 -o a.exr";
  const killed = sandbox.start(line);
  await until(
    "some sums",
    () =>
      sandbox.list("../home/sums").length > 1 &&
      sandbox.read(`../home/sums/${sandbox.list("../home/sums")[0]}`).length > 1000,
  );
  await killed.kill();
  const corner = `${line} --region 0,0,8,8`;
  expect((await sandbox.json(corner)).samplesTraced).toBe(0);
  const continued = sandbox.read("a.exr");
  await sandbox.attempt(corner, UNCACHED);
  expect(continued.equals(sandbox.read("a.exr"))).toBe(true);
});

test("one bad frame does not stop the others", async () => {
  const sandbox = sandboxWith({ "shot.json": editedShot(0, { badFrame: 4 }) });
  const { status, stderr } = await sandbox.attempt("render shot.json --threads 1 --frames 3-5 -o ##.png");
  expect([status, Object.keys(sandbox.pictures("."))]).toEqual([2, ["03.png", "05.png"]]);
  expect(stderr).toContain("Frame 4 failed");
});

test("the library goes on from the same sums", async () => {
  const script = `
    import { render } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url).href)};
    for (const samples of [5, 13, 13]) console.log((await render("shot.json", { samples, threads: 1 })).samplesTraced);`;
  const sandbox = sandboxWith({ "shot.json": editedShot(0), "script.mjs": script }, CACHED);
  const { stdout } = await promisify(execFile)(process.execPath, ["script.mjs"], {
    cwd: sandbox.folder,
    env: sandbox.env,
  });
  expect(stripVTControlCharacters(stdout).trim().split("\n").map(Number)).toEqual([
    5 * SHOT_PIXELS,
    8 * SHOT_PIXELS,
    0,
  ]);
});
