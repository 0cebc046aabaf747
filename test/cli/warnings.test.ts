import { afterAll, beforeAll, expect, test } from "vitest";
import type * as Library from "@rayfarm/api";
import { TestFarm } from "../farm/test-farm.js";
import { sandboxWith } from "./helpers.js";
import { glb, torus } from "./models.js";

const { render, submit }: typeof Library = await import(new URL("../../dist/index.js", import.meta.url).href);

let farm: TestFarm;
beforeAll(async () => void (farm = await TestFarm.start()));
afterAll(() => farm.stop());
const onFarm = () => ({ RAYFARM_URL: farm.url, RAYFARM_TOKEN: farm.token });

const sceneWith = (sky: number, changes: object = {}) =>
  ({
    render: { width: 24, height: 16, samples: 1 },
    camera: { position: [0, 0, 6], lookAt: [0, 0, 0] },
    environment: { type: "color", color: sky },
    objects: [{ type: "sphere" }],
    ...changes,
  }) as Library.SceneDescription;
const having = (text: string) => expect.arrayContaining([expect.stringContaining(text)]);

test("the library warns of a black or empty picture, and of no other", async () => {
  const warningsOf = async (scene: Library.SceneDescription, options = {}) =>
    (await render(scene, { threads: 1, ...options })).warnings;
  expect(await warningsOf(sceneWith(0.05))).toEqual([]);
  expect(await warningsOf(sceneWith(0.002), { exposure: "auto" })).toEqual([]);
  expect(await warningsOf(sceneWith(0.002))).toEqual(having("nearly black: little or no light"));
  expect(await warningsOf(sceneWith(1), { exposure: -9 })).toEqual(having("the exposure is -9 stops"));
  const away = sceneWith(1, { camera: { position: [0, 0, 6], lookAt: [0, 0, 9] } });
  expect(await warningsOf(away, { transparent: true })).toEqual(having("is empty"));

  const job = await submit(sceneWith(0.002), { url: farm.url, token: farm.token });
  expect((await job.wait()).warnings).toEqual(having("the picture is nearly black"));
});

test("render, submit and get say which frames are black, also when they keep the files", async () => {
  const sandbox = sandboxWith({ "dark.json": sceneWith(0.002), "lit.json": sceneWith(1) }, onFarm());
  const black = { warnings: having("dark.json: frames 1-2 are nearly black") };
  const line = "render dark.json lit.json --frames 1-2 --threads 1 -o {name}/##.exr";
  expect(await sandbox.json(line)).toMatchObject([black, { warnings: [] }]);
  expect((await sandbox.run(line)).stderr).toMatch(/warning: dark.json: frames 1-2 are nearly black.*\nUp to date/);
  const job = await sandbox.json("submit dark.json --frames 1-2 -o farm/##.png");
  expect(job).toMatchObject(black);
  expect(await sandbox.json(`get ${job.id} -o got/##.exr`)).toMatchObject(black);
  expect(await sandbox.json(`status ${job.id}`)).toHaveProperty("warnings");
});

test("submit names a file from outside the folder", async () => {
  const ring = await glb(torus(100));
  const objects = ["near.glb", "../far.glb"].map((file) => ({ type: "model", file }));
  const sandbox = sandboxWith({ "far.glb": ring, "a/near.glb": ring, "a/s.json": sceneWith(1, { objects }) }, onFarm());
  const { warnings } = await sandbox.json("submit a/s.json");
  expect(warnings).toEqual([expect.stringMatching(/far\.glb, from outside the model's folder/)]);
});

test("--allow-missing lets check, render and submit go on with one warning", async () => {
  const files = {
    "m/a.obj": "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    "m/a.mtl": "newmtl m\nmap_Kd gone.png\n",
  };
  const sandbox = sandboxWith(files, onFarm());
  expect(await sandbox.attempt("check m/a.obj")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--allow-missing"),
  });
  for (const command of ["check", "render -o a.png", "submit -o b.png"]) {
    const { warnings } = await sandbox.json(`${command} m/a.obj --size 16x16 --samples 1 --allow-missing`);
    expect(warnings).toEqual([expect.stringContaining("gone.png")]);
  }
  expect(sandbox.read("b.png")).toEqual(sandbox.read("a.png"));
});
