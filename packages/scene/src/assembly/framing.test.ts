import fc from "fast-check";
import { expect, test } from "vitest";
import type { Frame } from "../frame.js";
import { column, invert, transformDirection, transformPoint } from "../math/index.js";
import { GltfBuilder } from "../testing/gltf.js";
import { cornersOf, firstFrame, near, open } from "../testing/scenes.js";

/** How far from the picture's middle an instance reaches: 1 is the edge. */
function fill({ camera, settings, instances }: Frame, index = 0): number {
  const toCamera = invert(camera.transform);
  const reaches = cornersOf(instances[index]).map((corner) => {
    const [x, y, z] = transformPoint(toCamera, corner);
    const halfHeight =
      camera.type === "perspective" ? -z * camera.tanHalfFov : "halfHeight" in camera ? camera.halfHeight : NaN;
    return z < 0 ? Math.max((Math.abs(x) * settings.height) / settings.width, Math.abs(y)) / halfHeight : Infinity;
  });
  return Math.max(...reaches);
}

const triple = (min: number, max: number) => fc.array(fc.integer({ min, max }), { minLength: 3, maxLength: 3 });
const boxes = fc.record({
  size: triple(1, 40),
  rotate: triple(0, 90),
  translate: triple(-1e4, 1e4),
  scale: fc.constantFrom(1e-3, 1, 1e3),
});

test.each(["perspective", "orthographic"])("any box fills a %s picture without leaving it", async (type) => {
  const property = fc.asyncProperty(boxes, fc.integer({ min: 20, max: 300 }), async (box, width) => {
    const scene = { camera: { type }, objects: [{ type: "box", ...box }] };
    const share = fill(await firstFrame({ "s.json": scene }, { width, height: 100 }));
    return share > 0.6 && share < 0.9;
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a turntable's framing holds through the turn", async () => {
  const property = fc.asyncProperty(boxes, async (box) => {
    const scene = await open({ "s.json": { objects: [{ type: "box", ...box }] } }, { turntable: 37 });
    const most = Math.max(...(await Promise.all(scene.frames.map(async (number) => fill(await scene.frame(number))))));
    return most > 0.75 && most < 0.95;
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});

test("an animation stays in the picture", async () => {
  const builder = new GltfBuilder();
  const scene = await open({
    "m.gltf": builder.gltf({ animations: [builder.clip(0, "translation", [0, 1], [0, 0, 0, 9, 9, 0])] }),
  });
  for (const number of [1, 12, 25]) expect(fill(await scene.frame(number))).toBeLessThan(0.9);
});

test.each([
  [
    [1, 0, 0],
    [0, 0, 1],
  ],
  [
    [-1, 0, 0],
    [0, 0, -1],
  ],
  [
    [0, 0, -1],
    [1, 0, 0],
  ],
])("a sheet is seen from the side that it faces", async (u, side) => {
  const { camera } = await firstFrame({ "s.json": { objects: [{ type: "quad", u, v: [0, 1, 0] }] } });
  expect(column(camera.transform, 2)).toEqual(near(side));
});

test("a turntable moves the camera and the studio together over a shadow catcher, and drops the model's lights", async () => {
  const gltf = new GltfBuilder().gltf({
    nodes: [{ mesh: 0, translation: [0, 3, 0], extensions: { KHR_lights_punctual: { light: 0 } } }],
    extensions: { KHR_lights_punctual: { lights: [{ type: "point" }] } },
  });
  const scene = await open({ "m.gltf": gltf }, { turntable: 4 });
  expect(scene).toMatchObject({ frames: [1, 2, 3, 4], output: { exposure: 0 } });
  const [first, second] = [await scene.frame(1), await scene.frame(2)];
  const [before, after] = [first, second].map(({ camera, environment }) => {
    if (environment.type !== "image") expect.unreachable();
    return transformDirection(environment.toMap, column(camera.transform, 0));
  });
  expect(after).toEqual(near(before));
  expect(column(second.camera.transform, 0)).toEqual(near([0, 0, 1]));
  expect(second.lights).toEqual([]);
  expect(second.instances[0]).toBe(first.instances[0]);
  expect(second.instances[1].parts[0].material.type).toBe("shadow-catcher");
  expect(second.instances[1].transform[7]).toBeCloseTo(3, 2);
  expect(column(first.camera.transform, 2)[1]).toBeGreaterThan(0.15);
});

/** An OBJ of boxes, each given by its lowest and highest corner. It is all one mesh. */
function boxesObj(...corners: number[][]): string {
  const faces = ["1 3 4 2", "5 6 8 7", "1 2 6 5", "3 7 8 4", "1 5 7 3", "2 4 8 6"];
  const lines = corners.flatMap((box, n) => [
    ...Array.from({ length: 8 }, (_, i) => `v ${[0, 1, 2].map((axis) => box[axis + 3 * ((i >> axis) & 1)]).join(" ")}`),
    ...faces.map((face) => `f ${face.replace(/\d/g, (corner) => `${8 * n + Number(corner)}`)}`),
  ]);
  return lines.join("\n");
}

const SUBJECT = [3, 0.01, 3, 4, 1, 4];

test.each([
  ["a sheet", [[-100, 0, -100, 100, 0, 100]]],
  ["a slab", [[-10, -0.5, -10, 10, 0, 10]]],
  ["tiles", [-50, 0].flatMap((x) => [-50, 0].map((z) => [x, 0, z, x + 50, 0, z + 50]))],
  ["a sheet that cuts through it", [[-100, 0.5, -100, 100, 0.5, 100]]],
])("a model on %s is framed as if alone, and a turntable drops that floor", async (_, floor) => {
  for (const turntable of [undefined, 4]) {
    const alone = await firstFrame({ "m.obj": boxesObj(SUBJECT) }, { turntable });
    const staged = await firstFrame({ "m.obj": boxesObj(...floor, SUBJECT) }, { turntable });
    expect(staged.camera.transform).toEqual(near(alone.camera.transform));
    expect(cornersOf(staged.instances[0])).toHaveLength(36 * (turntable ? 1 : 1 + floor.length));
  }
});

test.each([
  ["a board with a chip", [[2, -0.1, 2, 6, 0, 6]]],
  [
    "a table with a cup",
    [
      [-6, -0.2, -6, 6, 0, 6],
      [-1, -7, -1, 1, -0.2, 1],
    ],
  ],
  [
    "a room",
    [
      [-9, 0, -9, 9, 0, 9],
      [-9, 0, -9, 9, 3, -9],
    ],
  ],
])("%s is shown whole", async (_, rest) => {
  const frame = await firstFrame({ "m.obj": boxesObj(...rest, SUBJECT) }, { turntable: 4 });
  expect(cornersOf(frame.instances[0])).toHaveLength(36 * (1 + rest.length));
  expect(fill(frame)).toBeLessThan(0.9);
});

test("a scene file's floor is left out of the framing, and stays in the scene", async () => {
  const objects = [{ type: "box" }, { type: "quad", scale: 500, rotate: [0, 30, 0], translate: [0, -0.5, 0] }];
  const frame = await firstFrame({ "s.json": { objects } }, { turntable: 4 });
  expect(frame.instances).toHaveLength(2);
  expect(fill(frame)).toBeGreaterThan(0.6);
});

test("a transparent turntable's ground lies within the picture, around the subject", async () => {
  const property = fc.asyncProperty(triple(1, 40), fc.integer({ min: 30, max: 300 }), async (size, width) => {
    const overrides = { turntable: 5, transparent: true, width, height: 100 };
    const frame = await (await open({ "m.obj": boxesObj([0, 0, 0, ...size]) }, overrides)).frame(2);
    expect(fill(frame, 0)).toBeLessThan(0.9);
    expect(fill(frame, 1)).toBeLessThan(1.0001);
    expect(frame.instances[1].transform[0]).toBeGreaterThan(Math.sqrt(size[0] * size[0] + size[2] * size[2]) / 2);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});
