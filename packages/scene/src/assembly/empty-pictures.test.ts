import { expect, test } from "vitest";
import type { Frame } from "../frame.js";
import type { Overrides } from "../index.js";
import { column, length } from "../math/index.js";
import { GltfBuilder } from "../testing/gltf.js";
import { firstFrame, near, open, refusal } from "../testing/scenes.js";

/** The faces of a cube from -1 to 1, counter-clockwise from outside: -x, +x, -y, +y, -z, +z. */
const FACES = [
  [0, 4, 6, 2],
  [1, 3, 7, 5],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 2, 3, 1],
  [4, 5, 7, 6],
];
const cornerOf = (corner: number) => [1, 2, 4].map((bit) => (corner & bit ? 1 : -1));

interface Cube {
  size?: number;
  at?: number[];
  faces?: number[];
  inward?: boolean;
  material?: object;
}

/** A model of cubes whose faces share no vertices, with a camera at `eye` and a point light at `lamp`. */
function model(cubes: Cube[], { eye, lamp }: { eye?: number[]; lamp?: number[] } = {}) {
  const builder = new GltfBuilder();
  const meshes = cubes.map(({ faces = [0, 1, 2, 3, 4, 5], inward }, material) => {
    const order = inward ? [0, 2, 1, 0, 3, 2] : [0, 1, 2, 0, 2, 3];
    const positions = faces.flatMap((face) => order.flatMap((i) => cornerOf(FACES[face][i])));
    return { primitives: [{ attributes: { POSITION: builder.accessor("VEC3", positions) }, material }] };
  });
  const nodes: object[] = cubes.map(({ size = 1, at }, mesh) => ({ mesh, scale: [size, size, size], translation: at }));
  if (eye) nodes.push({ camera: 0, translation: eye });
  if (lamp) nodes.push({ translation: lamp, extensions: { KHR_lights_punctual: { light: 0 } } });
  return {
    "m.gltf": builder.gltf({
      nodes,
      meshes,
      materials: cubes.map(({ material = {} }) => material),
      cameras: [{ type: "perspective", perspective: { yfov: 0.7 } }],
      extensions: { KHR_lights_punctual: { lights: [{ type: "point" }] } },
    }),
  };
}

const BLACK = { pbrMetallicRoughness: { baseColorFactor: [0, 0, 0, 1] } };
const eye = [0, 0, 5];
const distanceOf = ({ camera }: Frame) => length(column(camera.transform, 3));

test.each([
  ["an outline hull", model([{}, { size: 1.05, inward: true, material: BLACK }]), [2]],
  ["a pale outline hull", model([{}, { size: 1.05, inward: true }], { lamp: [0, 9, 0] }), [2]],
  ["a sky dome", model([{}, { size: 20, inward: true }], { eye }), [2]],
  ["a dome with no bottom", model([{}, { size: 20, faces: [0, 1, 3, 4, 5] }], { eye, lamp: [0, 90, 0] }), [2]],
  [
    "an unlit room of three meshes",
    model([{}, ...[[0, 1, 4, 5], [2], [3]].map((faces) => ({ size: 9, faces }))], { eye }),
    [2, 4],
  ],
  ["a bulb", model([{}, { size: 0.1, at: [0, 3, 0] }], { lamp: [0, 3, 0] }), [2]],
  ["a room with a lamp", model([{}, { size: 9, inward: true }], { eye, lamp: [0, 3, 0] }), []],
  ["a room with a lamp, from outside", model([{}, { size: 2, inward: true }], { eye, lamp: [0, 1.5, 0] }), []],
  ["a room with an open side", model([{}, { size: 9, inward: true, faces: [0, 1, 2, 3, 4] }], { eye }), []],
  ["a plain black cube", model([{ material: BLACK }]), []],
])("in %s, light passes through the objects %j alone", async (_, files, ids) => {
  const { instances } = await firstFrame(files);
  expect(
    instances.flatMap(({ id, visibleTo }) => (visibleTo?.join() === "camera" ? id : [])).sort((a, b) => a - b),
  ).toEqual(ids);
});

test("a scene file that shuts its own light out stays dark, with a warning", async () => {
  const description = { objects: [{ type: "model", file: "m.gltf" }], environment: { type: "color" } };
  const scene = await open({ "s.json": description, ...model([{}, { size: 20 }], { eye }) });
  expect((await scene.frame(1)).instances.some(({ visibleTo }) => visibleTo)).toBe(false);
  expect(scene.warnings).toEqual([expect.stringContaining("inside a closed mesh")]);
});

test.each([
  ["a sky dome", model([{}, { size: 50, inward: true }])],
  ["a far speck", model([{}, { size: 0.1, at: [900, 0, 0], faces: [5] }])],
  ["a camera that looks away", model([{}], { eye: [40, 0, 5] })],
])("%s does not set the view", async (_, files) => {
  const scene = await open(files);
  expect(distanceOf(await scene.frame(1))).toBeCloseTo(distanceOf(await firstFrame(model([{}]))));
  expect(scene.warnings).toHaveLength(1);
});

test("a large thing with few triangles is no stray", async () => {
  expect(distanceOf(await firstFrame(model([{}, { size: 300, at: [900, 0, 0], faces: [5] }])))).toBeGreaterThan(900);
});

test.each<[string, Parameters<typeof open>[0], Overrides]>([
  [
    "no object is in the camera's view",
    { "s.json": { camera: { position: [0, 0, 5], lookAt: [0, 0, 9] }, objects: [{ type: "box" }] } },
    {},
  ],
  ["no object is in the camera's view", model([{}], { eye: [40, 0, 5] }), { camera: "0" }],
  ["a speck", model([{ size: 0.001 }], { eye }), {}],
  ["no objects", { "s.json": {} }, {}],
  ["hardly show", model([0, 1, 2, 3, 4].map((i) => ({ at: [100 * i, 0, 0] }))), {}],
  ["pure black", model([{ material: BLACK }]), {}],
  ["single-sided", model([{ faces: [5] }]), { view: "back" }],
  [
    "alpha of 0",
    model([{ material: { alphaMode: "BLEND", pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, 0] } } }]),
    {},
  ],
])("an empty picture gets the warning that %s", async (cause, files, overrides) => {
  expect((await open(files, overrides)).warnings).toEqual([expect.stringContaining(cause)]);
});

test("a still of something that travels far frames its first pose", async () => {
  const builder = new GltfBuilder();
  const files = {
    "m.gltf": builder.gltf({ animations: [builder.clip(0, "translation", [0, 1], [0, 0, 0, 0, 90, 0])] }),
  };
  expect((await firstFrame(files, { still: true })).camera).toEqual((await firstFrame(files, { clip: "none" })).camera);
  expect((await open(files)).warnings).toEqual([expect.stringContaining("--clip none")]);
});

test("a mirror gets a studio whose two sides differ", async () => {
  const sides = async (roughnessFactor: number) => {
    const { environment } = await firstFrame(model([{ material: { pbrMetallicRoughness: { roughnessFactor } } }]));
    if (environment.type !== "image") expect.unreachable();
    const { width, height, pixels } = environment.image;
    return pixels[3 * width * (0.625 * height + 0.5)] / pixels[3 * width * 0.625 * height];
  };
  expect(await sides(1)).toBe(1);
  expect(await sides(0)).toBeGreaterThan(4);
});

test.each([
  ["front", [0, 0, 1], [0, 1, 0]],
  ["left", [-1, 0, 0], [0, 1, 0]],
  ["top", [0, 1, 0], [0, 0, -1]],
  ["180,-90", [0, -1, 0], [0, 0, -1]],
])("the view %s takes the place of a model's camera", async (view, back, up) => {
  const { transform } = (await firstFrame(model([{}], { eye }), { view })).camera;
  expect([column(transform, 2), column(transform, 1)]).toEqual(near([back, up]));
});

test("with no margin, a cube's face touches the picture's edge; and a view that is none is refused", async () => {
  const frame = await firstFrame(model([{}]), { view: "front", margin: 0 });
  expect(frame.camera).toMatchObject({ tanHalfFov: near(1 / (distanceOf(frame) - 1)) });
  expect(await refusal(open(model([{}]), { view: "side" }))).toContain("three-quarter");
});

test("the studio drops a model's camera and lights, and a ground goes under it", async () => {
  const frame = await firstFrame(model([{}], { eye, lamp: [0, 3, 0] }), { studio: true, ground: true });
  expect(frame).toMatchObject({ lights: [], environment: { type: "image" } });
  expect(frame.instances[1]).toMatchObject({ parts: [{ material: { type: "shadow-catcher" } }] });
  expect(frame.camera.transform[3]).toBeGreaterThan(1);
});
