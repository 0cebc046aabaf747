/** Lights, the environment and the lens, from a scene file to a frame. */
import { expect, test } from "vitest";
import type { Light } from "../frame.js";
import { multiply, rotation, transformDirection, translation } from "../math/index.js";
import { firstFrame, near, open, png, refusal } from "../testing/scenes.js";
import { moveLight } from "./lights.js";

const yaml = (text: string) => firstFrame({ "a.yaml": text });
const lightOf = async (keys: string) => (await yaml(`lights: [{position: [0, 2, 0], ${keys}}]`)).lights[0];

test("an area light aims down with its height along z, or where it is told", async () => {
  expect(await lightOf("type: area, shape: disk, size: 3")).toMatchObject({
    shape: "ellipse",
    size: [3, 3],
    direction: [0, -1, 0],
    up: near([0, 0, -1]),
  });
  const aimed = await lightOf("type: area, lookAt: [0, -1, 4]");
  expect(aimed).toMatchObject({ direction: near([0, -0.6, 0.8]), up: near([0, 0.8, 0.6]) });
});

test("a spot light is glTF's, unless it has one of Blender's keys", async () => {
  expect(await lightOf("type: spot, radius: 1")).toMatchObject({ type: "point" });
  const blended = await lightOf("type: spot, outerAngle: 60, blend: 0.5");
  expect(blended).toMatchObject({ type: "sphere", cone: { cosOuter: near(0.5), cosInner: near(0.75) } });
});

test.each(["type: area", "type: spot, blend: 1"])("all of a light moves together: %s", async (keys) => {
  const moved = moveLight(await lightOf(keys), multiply(translation([1, 0, 0]), rotation([1, 0, 0], 90)));
  expect(moved).toMatchObject({ position: near([1, 0, 2]) });
  const aim = (moved as Light & { type: "sphere" }).cone ?? moved;
  expect(aim).toMatchObject({ direction: near([0, 0, -1]), up: near([0, 1, 0]) });
});

test("lights, the environment and the lens follow keyframes, however their values are spelled", async () => {
  const scene = await open({
    "a.yaml": `
camera: {position: [0, 0, 5], keyframes: [{frame: 1, shift: [0, 0]}, {frame: 3, shift: [1, 0.5]}]}
environment: {type: color, keyframes: [{frame: 1, color: "#000000"}, {frame: 3, color: [1, 2, 3]}]}
lights:
  - type: area
    position: [0, 2, 0]
    keyframes: [{frame: 1, size: 1, intensity: 0, color: 1}, {frame: 3, size: [3, 5], intensity: 8}, {frame: 9, color: 1}]`,
  });
  expect(scene.lastFrame).toBe(9);
  expect(await scene.frame(2)).toMatchObject({
    camera: { shift: near([0.5, 0.25]) },
    environment: { color: near([0.5, 1, 1.5]) },
    lights: [{ size: near([2, 3]), intensity: near([4, 4, 4]) }],
  });
});

test("a backdrop's image is found beside the scene, and three angles turn it as an object turns", async () => {
  const { environment } = await firstFrame({
    "in/a.yaml": "environment: {type: color, backdrop: {type: image, file: b.png, rotation: [90, 0, 90]}}",
    "in/b.png": await png([1, 2, 3]),
  });
  const { toMap } = environment.backdrop as typeof environment & { type: "image" };
  expect(transformDirection(toMap, [0, 0, 1])).toEqual(near([0, 1, 0]));
  expect(transformDirection(toMap, [0, 1, 0])).toEqual(near([1, 0, 0]));
});

test.each([
  ["horizontal", 200, 100, 0.5],
  ["horizontal", 100, 200, 2],
  ["auto", 200, 100, 0.5],
  ["auto", 100, 200, 1],
  ["vertical", 200, 100, 1],
])("a %s fit holds at %d by %d", async (fit, width, height, half) => {
  const cameraOf = async (keys: string) =>
    (await firstFrame({ "a.yaml": `camera: {position: [0, 0, 5], fit: ${fit}, ${keys}}` }, { width, height })).camera;
  expect(await cameraOf("fov: 90, shift: [0.1, 0]")).toMatchObject({
    tanHalfFov: near(half),
    shift: near([0.1 / half, 0]),
  });
  expect(await cameraOf("type: orthographic, height: 2")).toMatchObject({ halfHeight: near(half) });
});

test("a tone map that is asked for replaces a view transform, and keeps a grade", async () => {
  const lutOf = async (lut: string) =>
    (await open({ "a.yaml": `output: {lut: ${lut}}`, "a.cube": "LUT_1D_SIZE 2\n0 0 0\n1 1 1" }, { toneMap: "agx" }))
      .lut;
  expect(await lutOf("{file: a.cube, log2: [-8, 8]}")).toBeUndefined();
  expect(await lutOf("a.cube")).toMatchObject({ curves: { size: 2 } });
});

test.each([
  ["lights: [{type: area, position: [0, 0, 0], shape: disk, size: [1, 2]}]", "needs shape: ellipse"],
  ["lights: [{type: area, position: [0, 0, 0], size: 0}]", "lights[0].size"],
  ["lights: [{type: area, position: [0, 0, 0], lookAt: [0, 0, 0]}]", "is the light's own position"],
  ["lights: [{type: spot, position: [0, 0, 0], blend: 1, innerAngle: 5}]", "cannot go with innerAngle"],
  ["lights: [{type: point, position: [0, 0, 0], shape: disk, marker: 1}]", "add camera to its visibleTo"],
  ["lights: [{type: point, position: [0, 0, 0], visibleTo: [glosy]}]", 'Did you mean "glossy"?'],
  ["camera: {fov: 200}", "It should be below 180"],
  ["camera: {near: 5, far: 2}", "should be below far"],
  ["output: {lut: look.cube}", "look.cube (named in a.yaml"],
  ["output: {lut: {file: a.cube, log2: [3, 1]}}", "below the second"],
])("%s is refused", async (text, message) => expect(await refusal(yaml(text))).toContain(message));
