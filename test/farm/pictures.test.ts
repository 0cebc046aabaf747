import { buffer } from "node:stream/consumers";
import { downloadFrame, picturePath, thumbnailPath } from "@rayfarm/protocol/node";
import sharp from "sharp";
import { expect, test } from "vitest";
import { FaultyFarm } from "./faulty-farm.js";
import { until } from "./service.js";

const rig = FaultyFarm.forFile({ coordinatorArgs: [] });

const rgbaOf = (png: Uint8Array) => sharp(png).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
const fetchBytes = async (path: string) => Buffer.from(await (await rig.farm.fetch(path)).arrayBuffer());

test.each([
  ["passes", ["--passes", "--half", "--transparent"]],
  ["a compositor's passes", ["--pass", "cryptomatte", "--pass", "components", "--pass", "motion", "--denoise"]],
  ["a denoised region", ["--denoise", "--size", "300x70", "--region", "13,9,270,50"]],
  ["adaptive sampling with automatic exposure", ["--noise", "0.1", "--samples", "32", "--exposure", "auto"]],
])("the farm's files equal local ones for %s", async (_, flags) => {
  const { farm } = rig;
  const outputs = (name: string) => ["-o", `${name}.exr`, "-o", `${name}.png`];
  await Promise.all([
    farm.run("render", rig.scene, ...flags, ...outputs("here"), "--threads", "1"),
    farm.run("submit", rig.scene, ...flags, ...outputs("there"), "--bucket", "40"),
  ]);
  for (const type of ["exr", "png"]) {
    expect((await farm.read(`there.${type}`)).equals(await farm.read(`here.${type}`))).toBe(true);
  }
});

test("a LUT shapes the farm's picture and thumbnail as it does a local one", async () => {
  const { farm } = rig;
  const corners = Array.from({ length: 8 }, (_, i) => `${i >> 2} 0.4 ${i & 1}`);
  await farm.write("swap.cube", `LUT_3D_SIZE 2\n${corners.join("\n")}`);
  const scene = await farm.write("graded.json", {
    render: { width: 16, height: 16, samples: 1 },
    output: { lut: { file: "swap.cube", log2: [-5, 5] } },
    camera: { position: [0, 0, 1] },
    environment: { type: "color", color: [8, 1, 0.125] },
  });
  const { id } = await farm.submit(scene);
  await farm.run("render", scene, "-o", "graded-here.png", "--threads", "1");
  await farm.run("submit", scene, "-o", "graded-there.png");
  const there = await farm.read("graded-there.png");
  expect(there.equals(await farm.read("graded-here.png"))).toBe(true);
  await farm.result(id);
  for (const png of [there, await fetchBytes(thumbnailPath(id))]) {
    expect([...(await rgbaOf(png)).data.subarray(0, 4)]).toEqual([51, 102, 204, 255]);
  }
});

test("frames finish in order, download as they do, and are shared with a longer list", async () => {
  const { farm } = rig;
  const local = farm.run("render", rig.scene, "--frames", "2-6x2", "-o", "frame-####.exr", "--threads", "1");
  const download = (job: string, frame: number) =>
    downloadFrame(farm.client, { job, frame, format: "exr" }, (chunks) => buffer(chunks));

  rig.allowUploads(0);
  const { id } = await farm.submit(rig.scene, {}, { frames: [4, 2], bucket: 128 });
  await until("a frame", () => rig.relay("a").uploadsWaiting > 0);
  rig.allowUploads(1);
  await farm.jobWhen(id, ({ framesDone }) => framesDone === 1);
  const { all, done } = await farm.client.frames(id);
  expect(all).toEqual([2, 4]);
  await local;
  expect((await download(id, done[0])).equals(await farm.read(`frame-000${done[0]}.exr`))).toBe(true);
  await expect(download(id, 6 - done[0])).rejects.toThrow("is not done");
  await expect(download(id, 3)).rejects.toThrow("has no frame 3");
  rig.allowUploads(Infinity);
  await farm.result(id, { frame: 2 });

  rig.allowUploads(0);
  const longer = await farm.submit(rig.scene, {}, { frames: [2, 4, 6], bucket: 128 });
  await farm.jobWhen(longer.id, ({ framesDone }) => framesDone === 2);
  expect((await farm.client.frames(longer.id)).done).toEqual([2, 4]);
  rig.allowUploads(Infinity);
  await farm.result(longer.id, { frame: 6 });
  await farm.client.remove(id);
  // A worker may hang up before the answer to a job's last bucket, so the witness can miss a frame.
  const stored = rig.witness.acknowledged.map(({ frame }) => frame);
  expect(stored).toEqual([...new Set(stored)]);
  for (const frame of [2, 4, 6]) {
    expect((await download(longer.id, frame)).equals(await farm.read(`frame-000${frame}.exr`))).toBe(true);
  }
});

test("10,000 frames put only a few tasks in Redis", async () => {
  const frames = Array.from({ length: 10_000 }, (_, index) => index + 1);
  const { id, frameCount } = await rig.farm.submit(rig.scene, { width: 16, height: 16 }, { frames });
  expect(frameCount).toBe(10_000);
  await rig.farm.jobWhen(id, ({ framesDone }) => framesDone >= 20);
  expect(await rig.farm.redisCommand("dbsize")).toBeLessThan(20);
  expect((await rig.farm.client.frames(id)).done.slice(0, 10)).toEqual(frames.slice(0, 10));
});

test("live buckets add up to the PNG, and tell who traced them", async () => {
  const { client } = rig.farm;
  const job = await rig.midJob();
  const early = await client.live(job, 1);
  expect(early).toMatchObject({ done: false, more: false, buckets: { length: 3 } });
  expect(early.running[0]).toMatchObject({ kind: "trace", worker: "a" });
  rig.allowUploads(Infinity);
  const png = await rgbaOf(await rig.farm.result(job, { format: "png" }));

  const late = await client.live(job, 1, { after: early.cursor });
  expect(late).toMatchObject({ done: true, running: [], buckets: { length: 21 } });
  const canvas = Buffer.alloc(png.data.length);
  for (const { patch, rgba } of [...early.buckets, ...late.buckets]) {
    for (let row = 0; row < patch.height; row++) {
      const pixels = rgba.subarray(4 * row * patch.width, 4 * (row + 1) * patch.width);
      canvas.set(pixels, 4 * ((patch.y + row) * png.info.width + patch.x));
    }
  }
  expect(canvas.equals(png.data)).toBe(true);
  expect((await rgbaOf(await fetchBytes(thumbnailPath(job)))).data.equals(png.data)).toBe(true);

  const shrunk = await client.live(job, 1, { step: 5 });
  expect(shrunk.buckets.reduce((sum, { rgba }) => sum + rgba.length / 4, 0)).toBe(19 * 13);
});

test("looking at a job has a coarse preview rendered beneath its buckets", async () => {
  const { farm } = rig;
  const { id } = await farm.submit(rig.scene, { width: 3000, height: 2000, samples: 256 }, { bucket: 16 });
  await farm.jobWhen(id, ({ settings }) => settings);
  const { info } = await until("an opaque thumbnail", async () => {
    const picture = await rgbaOf(await fetchBytes(thumbnailPath(id, { size: 90 })));
    return picture.data.every((value, index) => index % 4 < 3 || value === 255) && picture;
  });
  expect(info).toMatchObject({ width: 90, height: 60 });
});

test("a dropped model gets its settings from the farm, and downloads under its own name", async () => {
  const { farm } = rig;
  const model = new File([String(await farm.read("pyramid.obj"))], 'Pyramide "é".obj');
  const { id } = await farm.client.submitFile(model, { overrides: { width: 24, height: 16, samples: 1 } });
  const { settings } = await farm.jobWhen(id, ({ state }) => state === "done");
  expect(settings).toMatchObject({ output: { toneMap: "neutral" }, area: { width: 24, height: 16 } });
  expect((await farm.fetch(picturePath(id, 1))).headers.get("content-disposition")).toBe(
    `attachment; filename="Pyramide ___.png"; filename*=UTF-8''Pyramide%20_%C3%A9_.png`,
  );
});
