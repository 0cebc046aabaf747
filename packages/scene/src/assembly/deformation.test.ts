import { expect, test } from "vitest";
import { encodeArrays } from "../binary/arrays.js";
import { arraysOfMeshes } from "../binary/meshes.js";
import type { Frame, Mesh } from "../frame.js";
import { GltfBuilder, TRIANGLE } from "../testing/gltf.js";
import { firstFrame, meshOf, near, open, refusal } from "../testing/scenes.js";

const heights = (frame: Frame) => meshOf(frame).motion?.map(({ positions }) => positions[2]);

test("a morph is blurred through as few poses as its path needs, and not while it rests", async () => {
  const builder = new GltfBuilder();
  const targets = [{ POSITION: builder.accessor("VEC3", [0, 0, 1, 0, 0, 0, 0, 0, 0]) }];
  const gltf = builder.gltf({
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, targets }] }],
    animations: [builder.clip(0, "weights", [0, 2, 4], [0, 1, 0])],
  });
  const scene = await open({ "m.gltf": gltf }, { fps: 1, shutter: 1 });
  expect(heights(await scene.frame(2))).toEqual([0.25, 0.75]);
  expect(heights(await scene.frame(3))).toEqual([0.75, 1, 0.75]);
  expect(heights(await scene.frame(7))).toBeUndefined();
  expect(heights(await (await open({ "m.gltf": gltf }, { fps: 1 })).frame(2))).toBeUndefined();
});

test("a joint that turns takes its vertices along an arc, and copies of the mesh share that", async () => {
  const builder = new GltfBuilder();
  const JOINTS_0 = builder.accessor("VEC4", new Uint8Array(12));
  const WEIGHTS_0 = builder.accessor("VEC4", [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]);
  const gltf = builder.gltf({
    nodes: [{ mesh: 0, skin: 0 }, { mesh: 0, skin: 0 }, {}],
    skins: [{ joints: [2] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, JOINTS_0, WEIGHTS_0 } }] }],
    animations: [builder.clip(2, "rotation", [0, 2], [0, 0, 0, 1, 0, 0, 1, 0])],
  });
  const frame = await (await open({ "m.gltf": gltf }, { fps: 1, shutter: 1 })).frame(2);
  const angles = meshOf(frame).motion?.map(({ positions }) => Math.atan2(positions[4], positions[3]));
  expect(angles).toEqual(near(Array.from({ length: 9 }, (_, i) => (Math.PI * (4 + i)) / 16)));
  expect(meshOf(frame, 1)).toBe(meshOf(frame, 0));
});

test("a binary mesh's poses lie over its span", async () => {
  const raised = (z: number) => ({ positions: Float32Array.from(TRIANGLE, (x, i) => (i % 3 === 2 ? z : x)) });
  const mesh: Mesh = { type: "mesh", ...raised(1), indices: Uint32Array.of(0, 1, 2), motion: [0, 1, 4].map(raised) };
  const files = (shape: Mesh) => ({
    "s.json": { objects: [{ type: "binary-mesh", file: "m.bin", span: [0.5, 1.5] }] },
    "m.bin": encodeArrays(arraysOfMeshes([shape])),
  });
  expect(heights(await firstFrame(files(mesh), { shutter: 1 }))).toEqual([0, 1, 4]);
  expect(heights(await firstFrame(files(mesh), { shutter: 0.5 }))).toEqual(near([0.5, 1, 2.5]));
  expect(await refusal(firstFrame(files({ ...mesh, motion: [raised(0)] })))).toMatch(/two or more poses/);
});

test("shapes without vertices of their own are diced if their material displaces them", async () => {
  const nodes = { lift: { type: "displacement" }, paint: { type: "bsdf-diffuse" } };
  const material = { type: "nodes", nodes, surface: "paint", displacement: "lift", displacementMethod: "both" };
  const objects = [
    { type: "sphere", material },
    { type: "quad", material, dicingRate: 0 },
    { type: "box", material, edgeLength: 0.1 },
    { type: "box", material: { ...material, displacementMethod: "bump" } },
  ];
  const { instances } = await firstFrame({ "s.json": { objects } });
  expect(instances.map(({ dicing }) => dicing)).toEqual([{ pixels: 1 }, undefined, { length: 0.1 }, undefined]);
});
