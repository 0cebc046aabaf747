import type { Mesh, Sphere, Texture } from "@rayfarm/scene/frame";
import { srgbToLinear } from "@rayfarm/scene/math";
import { expect, test } from "vitest";
import { overhead, place, probe } from "../testing/frames.js";
import { imageTexture } from "../testing/images.js";
import { closeTo, expectColor, useRenderer } from "../testing/pictures.js";
import { SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const showing = (texture: Texture, shape: Mesh | Sphere = SQUARE) => [
  place(shape, { type: "unlit", color: { value: [1, 1, 1], texture } }),
];

/** The colour at one place, in 255ths. */
async function lookUp(texture: Texture, u: number, v: number): Promise<number[]> {
  const instances = showing({ ...texture, uvTransform: [0, 0, u, 0, 0, v] });
  const { R, G, B } = await render({ instances, width: 1, height: 1, samples: 1 });
  return [R[0] * 255, G[0] * 255, B[0] * 255];
}

/** Red tells the column and green the row. */
const GRID = [10, 50].map((green) => [0, 40, 80, 120].map((red) => [red, green, 255]));

test("an image shows upright", async () => {
  const { R, G } = await render({
    instances: showing(imageTexture(GRID)),
    camera: overhead(),
    width: 4,
    height: 4,
    samples: 1,
  });
  expect(R.slice(0, 4).map((value) => value * 255)).toEqual(closeTo([0, 40, 80, 120], 2));
  expect([G[0] * 255, G[15] * 255]).toEqual(closeTo([10, 50], 2));
});

test.each([
  ["repeat", "nearest", [120, 120, 0, 40, 0, 40]],
  ["clamp", "nearest", [0, 0, 0, 40, 120, 120]],
  ["mirror", "nearest", [120, 0, 0, 40, 120, 80]],
  ["repeat", "linear", [90, 90, 30, 30, 30, 30]],
  ["clamp", "linear", [0, 0, 0, 30, 120, 120]],
  ["mirror", "linear", [120, 0, 0, 30, 120, 90]],
] as const)("wrap %s with filter %s, along each axis", async (wrap, filter, expected) => {
  const other = wrap === "clamp" ? "repeat" : "clamp";
  const across = imageTexture(GRID, { filter, wrapU: wrap, wrapV: other });
  const down = imageTexture(
    GRID[0].map((texel) => [texel]),
    { filter, wrapU: other, wrapV: wrap },
  );
  for (const [index, texels] of [-4.25, -0.25, 0.25, 1.25, 4.25, 5.25].entries()) {
    expect((await lookUp(across, texels / 4, 0.25))[0]).toBeCloseTo(expected[index], 2);
    expect((await lookUp(down, 0.5, texels / 4))[0]).toBeCloseTo(expected[index], 2);
  }
});

test("coordinates of any size give a texel", async () => {
  for (const wrapU of ["repeat", "clamp", "mirror"] as const) {
    for (const u of [1, -1e-9, 3e9, -3e38]) {
      expect((await lookUp(imageTexture(GRID, { wrapU, filter: "linear" }), u, u))[2]).toBeCloseTo(255, 2);
    }
  }
});

test("the transform takes (u, v) to (a u + b v + c, d u + e v + f)", async () => {
  const texture = imageTexture(GRID, { filter: "linear", uvTransform: [0.2, 0.4, 0.1, -0.4, 0.8, 0.5] });
  // At u = 0.75 and v = 0.25, which go to 0.35 and 0.4.
  expectColor(await render({ instances: showing(texture), camera: probe([0.5, 0.5, 1], [0.5, 0.5, 0]) }), [
    36 / 255,
    22 / 255,
    1,
  ]);
});

test("every sRGB byte is decoded, and before it is filtered", async () => {
  const bytes = Array.from({ length: 256 }, (_, byte) => byte);
  const instances = showing(imageTexture([bytes.map((byte) => [byte, byte, byte, 7])], { srgb: true }));
  const { R } = await render({ instances, camera: overhead(1 / 256), width: 256, height: 1, samples: 1 });
  expect(R.slice(1).map((value, i) => value / srgbToLinear((i + 1) / 255))).toEqual(
    closeTo(bytes.slice(1).fill(1), 2.8),
  );
  expect([R[0], R[255]]).toEqual(closeTo([0, 1], 6));
  const pair = imageTexture([[0, 255].map((byte) => [byte, byte, byte])], { srgb: true, filter: "linear" });
  expect((await lookUp(pair, 0.5, 0.5))[0]).toBeCloseTo(127.5, 2);
});

test("a texture takes the UV set that it names", async () => {
  const mesh = { ...SQUARE, uv1: Float32Array.from([0, 1, 2, 3].flatMap(() => [0.3, 0.9])) };
  const camera = probe([0.7, 0.5, 1], [0.7, 0.5, 0]);
  expectColor(await render({ instances: showing(imageTexture(GRID), mesh), camera }), [120 / 255, 10 / 255, 1]);
  expectColor(await render({ instances: showing(imageTexture(GRID, { uvSet: 1 }), mesh), camera }), [
    40 / 255,
    50 / 255,
    1,
  ]);
});

test("a sphere is mapped as an environment is", async () => {
  const instances = showing(imageTexture(GRID), SPHERE);
  expectColor(await render({ instances, camera: probe([2, 1, 2], [0, 0, 0]) }), [80 / 255, 10 / 255, 1]);
  expectColor(await render({ instances, camera: probe([2, -1, -2], [0, 0, 0]) }), [40 / 255, 50 / 255, 1]);
});

test("a checker is even where floor(u) + floor(v) is, below zero too", async () => {
  const checker: Texture = { type: "checker", even: [1, 0, 0], odd: [0, 1, 0], uvSet: 0, uvTransform: [] };
  for (const [u, v, red] of [
    [0.5, 0.5, 255],
    [1.5, 0.5, 0],
    [-0.5, 0.5, 0],
    [-0.5, -0.5, 255],
    [-1.5, 3.5, 0],
  ]) {
    expect(await lookUp(checker, u, v)).toEqual([red, 255 - red, 0]);
  }
});
