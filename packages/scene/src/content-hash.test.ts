import fc from "fast-check";
import sharp from "sharp";
import { expect, test } from "vitest";
import { contentHash, frameHash, openScene, type Overrides, storedFiles } from "./index.js";

const pngOf = (r: number) =>
  sharp({ create: { width: 2, height: 2, channels: 3, background: { r, g: 0, b: 0 } } })
    .png()
    .toBuffer();
const FILES = {
  "a.obj": Buffer.from("mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"),
  "a.mtl": Buffer.from("newmtl m\nmap_Kd color.png\nbump bump.png\n"),
  "color.png": await pngOf(1),
  "bump.png": await pngOf(2),
  "sky.png": await pngOf(3),
};

async function hashWith(overrides: Overrides, changed: Record<string, Buffer> = {}) {
  const files: Record<string, Buffer> = { ...FILES, ...changed };
  const stored = storedFiles(Object.keys(files), async (name) => Buffer.from(files[name]));
  const scene = await openScene({ entry: "a.obj", files: stored, overrides: { environment: "sky.png", ...overrides } });
  return frameHash(await scene.frame(1));
}

test("a frame's hash ignores what comes after tracing, and nothing else", async () => {
  const plain = await hashWith({});
  const remarked = { "a.obj": Buffer.concat([FILES["a.obj"], Buffer.from("# remark\n")]) };
  expect(await hashWith({ samples: 7, denoise: true, exposure: 2, toneMap: "agx" }, remarked)).toBe(plain);

  const others = [plain, await hashWith({}, { "a.obj": Buffer.from(String(FILES["a.obj"]).replace("vt 0", "vt 1")) })];
  for (const name of ["color.png", "bump.png", "sky.png"]) others.push(await hashWith({}, { [name]: await pngOf(9) }));
  const changes = [{ seed: 1 }, { width: 9 }, { noise: 0.1 }, { passes: true }, { transparent: true }, { view: "top" }];
  for (const overrides of changes) others.push(await hashWith(overrides));
  expect(new Set(others).size).toBe(others.length);
});

test("unequal data has unequal hashes", () => {
  const values = fc
    .sample(fc.jsonValue({ maxDepth: 3 }), { seed: 1, numRuns: 3000 })
    .map((value) => JSON.stringify(value));
  const distinct = [...new Set(values)].map((text) => JSON.parse(text));
  const shape = { type: "sphere" };
  distinct.push(new Float32Array(1), new Uint32Array(1), new Map([[1, 2]]), new Map([[1, 3]]), { f() {} }, { f() {} });
  distinct.push([{ shape }, { shape }], [{ shape }, { shape: { ...shape } }]);
  expect(new Set(distinct.map(contentHash)).size).toBe(distinct.length);
});
