import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import type * as Library from "@rayfarm/api";
import { TestFarm } from "../farm/test-farm.js";
import { sandboxWith, readExr } from "./helpers.js";
import { ballScene } from "./models.js";

const bundle = new URL("../../dist/index.js", import.meta.url).href;
const { loadScene, render, renderFrames, SceneError, submit }: typeof Library = await import(bundle);

const scene = ballScene() as object as Library.SceneDescription;

test("render gives the command's bytes and the pixels, with rising progress", async () => {
  const sandbox = sandboxWith({ "scene.json": scene });
  await sandbox.run("render scene.json --frames 3 --exposure auto -o a.png -o a.exr");
  const shares: number[] = [];
  const image = await render(scene, { frame: 3, exposure: "auto", onProgress: (share) => shares.push(share) });
  await image.save(sandbox.path("new/b.exr"));

  expect(image).toMatchObject({ frame: 3, width: 45, height: 30, channels: ["R", "G", "B", "A"] });
  expect(await image.png()).toEqual(sandbox.read("a.png"));
  expect(sandbox.read("new/b.exr")).toEqual(sandbox.read("a.exr"));
  expect([...image.pixels].filter((_, i) => i % 4 < 3)).toEqual(readExr(sandbox.read("a.exr")));
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect(shares.at(-1)).toBe(1);
});

test("a loaded scene renders frames in turn, and takes further overrides", async () => {
  const loaded = await loadScene(scene, { samples: 1 });
  const images = [];
  for await (const image of renderFrames(loaded, { frames: [1, 4], threads: 1 })) images.push(image);
  expect(images[0].pixels).not.toEqual(images[1].pixels);
  expect(images[1].pixels).toEqual((await render(scene, { frame: 4, samples: 1, threads: 1 })).pixels);
  expect(await render(loaded, { width: 8, threads: 1 })).toMatchObject({ width: 8 });
});

test("a signal stops a render that would take hours", async () => {
  const stop = new AbortController();
  const onProgress = () => stop.abort(new Error("enough"));
  const options = { width: 4000, height: 4000, samples: 2000, signal: stop.signal, onProgress };
  await expect(render(scene, options)).rejects.toThrow("enough");
});

test("bad input is a SceneError", async () => {
  await expect(loadScene({ objects: [{ type: "sphere", radius: NaN }] })).rejects.toThrow(SceneError);
});

test("submit gives the bytes of a local render", async () => {
  const farm = await TestFarm.start();
  onTestFinished(() => farm.stop());
  const sandbox = sandboxWith();
  const job = await submit(scene, { url: farm.url, token: farm.token, frames: [2, 3], seed: 9 });
  expect(await job.wait()).toMatchObject({ state: "done", framesDone: 2 });
  await job.save(sandbox.path("a.png"), { frame: 3 });
  expect(sandbox.read("a.png")).toEqual(await (await render(scene, { frame: 3, seed: 9 })).png());
});

test("a scene may be a file URL but not bytes, and an undefined option overrides nothing", async () => {
  const sandbox = sandboxWith({ "a é.json": scene });
  const loaded = await loadScene(pathToFileURL(sandbox.path("a é.json")), { width: 6, height: 4, samples: 1 });
  expect(await render(loaded, { width: undefined, seed: 1 })).toMatchObject({ width: 6, height: 4 });
  await expect(render(sandbox.read("a é.json") as never)).rejects.toThrow("A scene should be a path");
});
