import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import type * as Library from "@rayfarm/api";
import { TestFarm } from "../farm/test-farm.js";
import { sandboxWith, readExr } from "./helpers.js";
import { ballScene, glb, torus } from "./models.js";

const bundle = new URL("../../dist/index.js", import.meta.url).href;
const { FarmError, loadScene, render, renderFrames, SceneError, submit }: typeof Library = await import(bundle);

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

test("errors keep their classes", async () => {
  await expect(render(scene, { onProgress: () => JSON.parse("{") })).rejects.toThrow(SyntaxError);
  await expect(render(scene, { region: { x: 0, y: 0, width: 99, height: 1 } })).rejects.toHaveProperty(
    "name",
    "UsageError",
  );
  await expect(render(scene, { onprogress() {} } as object)).rejects.toThrow("onprogress is not a known key");
  await expect(render("absent.glb")).rejects.toThrow(SceneError);
  await expect(loadScene({ objects: [{ type: "sphere", radius: NaN }] })).rejects.toThrow(SceneError);
});

test("submit gives the bytes of a local render", async () => {
  const farm = await TestFarm.start();
  onTestFinished(() => farm.stop());
  const sandbox = sandboxWith();
  const refusal = await submit(scene, { url: farm.url, token: "wrong" }).catch((error: unknown) => error);
  expect(refusal).toBeInstanceOf(FarmError);
  expect(refusal).toMatchObject({ kind: "unauthorized", status: 401 });
  const job = await submit(scene, { url: farm.url, token: farm.token, frames: [2, 3], seed: 9 });
  expect(await job.wait()).toMatchObject({ state: "done", framesDone: 2 });
  await job.save(sandbox.path("a.png"), { frame: 3 });
  expect(sandbox.read("a.png")).toEqual(await (await render(scene, { frame: 3, seed: 9 })).png());
});

test("a scene may be a file URL, and an undefined option overrides nothing", async () => {
  const sandbox = sandboxWith({ "a é.json": scene });
  const loaded = await loadScene(pathToFileURL(sandbox.path("a é.json")), { width: 6, height: 4, samples: 1 });
  expect(await render(loaded, { width: undefined, seed: 1 })).toMatchObject({ width: 6, height: 4 });
  await expect(render(new URL("https://localhost/a.glb"))).rejects.toThrow("A scene should be a path");
});

const TINY = { width: 8, height: 6, samples: 1, threads: 1 };
const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];

test("a model's bytes give the picture of its file, in each format", async () => {
  const sandbox = sandboxWith({
    "a.glb": await glb(torus(200)),
    "a.obj": "\ufeff# a triangle\r\nv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n",
    "a.stl": Buffer.concat([
      Buffer.from("{ is a header like any other".padEnd(80)),
      Buffer.of(1, 0, 0, 0),
      Buffer.from(Float32Array.of(0, 0, 1, ...TRIANGLE).buffer),
      Buffer.alloc(2),
    ]),
    "a.ply":
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n" +
      "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
  });
  for (const name of sandbox.list()) {
    const { pixels } = await render(sandbox.path(name), TINY);
    expect((await render(sandbox.read(name), TINY)).pixels).toEqual(pixels);
    expect((await render(await loadScene(new Uint8Array(sandbox.read(name)).buffer), TINY)).pixels).toEqual(pixels);
  }
  await expect(render(Buffer.from("hello"))).rejects.toThrow("not a glTF, OBJ, PLY or STL model");
});

test("bytes reach no file", async () => {
  const sandbox = sandboxWith({ "a.bin": Buffer.alloc(36) });
  for (const uri of [sandbox.path("a.bin"), "package.json"]) {
    const model = {
      asset: { version: "2.0" },
      buffers: [{ uri, byteLength: 36 }],
      bufferViews: [{ buffer: 0, byteLength: 36 }],
      accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
      meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
      nodes: [{ mesh: 0 }],
      scenes: [{ nodes: [0] }],
    };
    await expect(render(Buffer.from(JSON.stringify(model)), TINY)).rejects.toThrow("missing");
  }
});

test("a loaded scene needs neither its files nor the process that loaded it", async () => {
  const sandbox = sandboxWith({ "a.glb": await glb(torus(200)) });
  const loaded = await loadScene(sandbox.path("a.glb"), { width: 8, height: 6, samples: 1 });
  const { pixels } = await render(loaded, { threads: 1 });
  sandbox.remove("a.glb");
  await loadScene(scene);
  expect((await render(loaded, { threads: 1 })).pixels).toEqual(pixels);
});
