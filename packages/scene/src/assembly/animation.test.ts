import { describe, expect, test } from "vitest";
import type { Scene } from "../index.js";
import { column, transformDirection } from "../math/index.js";
import { GltfBuilder } from "../testing/gltf.js";
import { cornersOf, meshOf, near, open, refusal } from "../testing/scenes.js";

const xAt = (scene: Scene, frames: number[], instance = 0) =>
  Promise.all(frames.map(async (number) => (await scene.frame(number)).instances[instance].transform[3]));
const alongX = (...xs: number[]) => xs.flatMap((x) => [x, 0, 0]);

describe("glTF", () => {
  test.each([
    ["LINEAR", alongX(0, 8), [0, 0, 2, 8, 8]],
    ["STEP", alongX(0, 8), [0, 0, 0, 8, 8]],
    ["CUBICSPLINE", alongX(9, 0, 4, 0, 8, 9), [0, 0, 1.25 + 1.125, 8, 8]],
  ])("%s keys are followed, and held beyond their ends", async (interpolation, values, expected) => {
    const builder = new GltfBuilder();
    const animations = [builder.clip(0, "translation", [0, 2], values, { interpolation })];
    const scene = await open({ "m.gltf": builder.gltf({ animations }) }, { fps: 2 });
    expect(await xAt(scene, [0, 1, 2, 5, 9])).toEqual(near(expected));
    expect(scene).toMatchObject({ frames: [1], lastFrame: 5 });
  });

  test("a step lands on the frame where it was keyed", async () => {
    const builder = new GltfBuilder();
    const frames = Array.from({ length: 30 }, (_, i) => i + 1);
    const times = frames.map((frame) => (frame - 1) / 24);
    const animations = [builder.clip(0, "translation", times, alongX(...frames), { interpolation: "STEP" })];
    expect(await xAt(await open({ "m.gltf": builder.gltf({ animations }) }), frames)).toEqual(frames);
  });

  test.each([
    [24, [1, 2, 3, 4]],
    [30, [1, 2, 3, 4]],
    [24, [10, 11, 12]],
  ])("at %i fps, Blender's frames %j keep their numbers", async (fps, frames) => {
    const builder = new GltfBuilder();
    const times = frames.map((frame) => Math.fround(frame / fps));
    const animations = [builder.clip(0, "translation", times, alongX(...frames), { interpolation: "STEP" })];
    const asset = { version: "2.0", generator: "Khronos glTF Blender I/O v4.2.57" };
    const scene = await open({ "m.gltf": builder.gltf({ asset, animations }) }, { fps });
    expect(await xAt(scene, frames)).toEqual(frames);
    expect(scene.lastFrame).toBe(frames.at(-1));
  });

  test("a rotation goes the short way at an even speed, and carries a camera below it", async () => {
    const builder = new GltfBuilder();
    const animations = [builder.clip(1, "rotation", [0, 3], [0, 0, 0, 1, 0, -Math.SQRT1_2, 0, -Math.SQRT1_2])];
    const nodes = [{ mesh: 0 }, { children: [2] }, { camera: 0, translation: [0, 0, 2] }];
    const cameras = [{ type: "perspective", perspective: { yfov: 1 } }];
    const frame = await (await open({ "m.gltf": builder.gltf({ animations, nodes, cameras }) }, { fps: 1 })).frame(2);
    expect(column(frame.camera.transform, 3)).toEqual(near([1, 0, Math.sqrt(3)]));
    expect(frame.instances[0].animated).toBe(false);
  });

  test("clips play together unless they are alternatives, and one can be chosen", async () => {
    const builder = new GltfBuilder();
    const move = (node: number, name: string, x: number) =>
      builder.clip(node, "translation", [0, 1], alongX(0, x), { name });
    const animations = [move(0, "Walk", 1), move(0, "Run", 2), move(1, "Door", 3)];
    const files = { "m.gltf": builder.gltf({ animations, nodes: [{ mesh: 0 }, { mesh: 0 }] }) };
    const ends = async (clip?: string) =>
      (await (await open(files, { clip })).frame(25)).instances.map(({ transform }) => transform[3]);
    expect(await Promise.all([undefined, "Run", "2", "none"].map(ends))).toEqual([
      [1, 3],
      [2, 0],
      [0, 3],
      [0, 0],
    ]);
    expect(await refusal(ends("run"))).toContain('Did you mean "Run"?');
  });

  test("morph targets start at their weights, and a held pose stays one mesh", async () => {
    const builder = new GltfBuilder();
    const targets = [{ POSITION: builder.accessor("VEC3", [0, 0, 4, 0, 0, 0, 0, 0, 0]) }];
    const meshes = [{ primitives: [{ attributes: { POSITION: 0 }, targets }], weights: [0.25] }];
    const animations = [builder.clip(1, "weights", [0, 1], [0, 1])];
    const scene = await open({ "m.gltf": builder.gltf({ meshes, animations, nodes: [{ mesh: 0 }, { mesh: 0 }] }) });
    const [middle, end, later] = [await scene.frame(13), await scene.frame(25), await scene.frame(30)];
    expect(middle.instances.map((instance) => [cornersOf(instance)[0][2], instance.animated])).toEqual([
      [1, false],
      [2, true],
    ]);
    expect(end.instances[0]).toBe(middle.instances[0]);
    expect(meshOf(later, 1)).toBe(meshOf(end, 1));
  });

  test("a skin follows its joints, turns its normals, and ignores its own node", async () => {
    const builder = new GltfBuilder();
    const attributes = {
      POSITION: 0,
      NORMAL: builder.accessor("VEC3", [0, 0, 1, 0, 0, 1, 0, 0, 1]),
      JOINTS_0: builder.accessor("VEC4", Uint8Array.of(0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0)),
      WEIGHTS_0: builder.accessor("VEC4", [1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0]),
    };
    const shift = (y: number) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1];
    const skins = [{ joints: [1, 2], inverseBindMatrices: builder.accessor("MAT4", [...shift(0), ...shift(-0.5)]) }];
    const nodes = [
      { mesh: 0, skin: 0, translation: [99, 0, 0] },
      { translation: [7, 0, 0], children: [2] },
      { translation: [0, 0.5, 0] },
    ];
    const animations = [builder.clip(2, "rotation", [0, 1], [0, 0, 0, 1, Math.SQRT1_2, 0, 0, Math.SQRT1_2])];
    const scene = await open({
      "m.gltf": builder.gltf({ meshes: [{ primitives: [{ attributes }] }], skins, nodes, animations }),
    });
    expect(cornersOf((await scene.frame(1)).instances[0])).toEqual(
      near([
        [7, 0, 0],
        [8, 0, 0],
        [7, 1, 0],
      ]),
    );
    const bent = await scene.frame(25);
    expect(cornersOf(bent.instances[0])).toEqual(
      near([
        [7, 0, 0],
        [8, 0.25, -0.25],
        [7, 0.5, 0.5],
      ]),
    );
    expect(Array.from(meshOf(bent).normals!.slice(6))).toEqual(near([0, -1, 0]));
  });
});

describe("a scene file", () => {
  const keyed = (keyframes: object[], rest = {}) =>
    open({ "s.json": { objects: [{ type: "box", keyframes }, { type: "box" }], ...rest } });

  test.each([
    ["linear", [0, 2, 8, 8, 8]],
    ["smooth", [0, 1.25, 8, 8, 8]],
    ["step", [0, 0, 8, 8, 8]],
  ])("has %s keyframes, each value with its own keys", async (interpolation, expected) => {
    const scene = await keyed([
      { frame: 1, translate: [0, 0, 0], interpolation },
      { frame: 3, scale: 2 },
      { frame: 5, translate: [8, 0, 0], interpolation },
      { frame: 9, translate: [8, 1, 0] },
    ]);
    expect(await xAt(scene, [1, 2, 5, 6, 20])).toEqual(near(expected));
    expect(scene.lastFrame).toBe(9);
  });

  test("blurs what moves, in more steps if it spins", async () => {
    const blurred = async (end: object) => {
      const scene = await keyed(
        [
          { frame: 1, translate: [0, 0, 0], rotate: [0, 0, 0] },
          { frame: 3, ...end },
        ],
        { animation: { shutter: 0.5 } },
      );
      return (await scene.frame(2)).instances;
    };
    const [sliding, resting] = await blurred({ translate: [8, 0, 0] });
    expect(sliding.motion!.map((step) => step[3])).toEqual(near([3, 5]));
    expect(resting.motion).toBeUndefined();
    expect((await blurred({ rotate: [0, 360, 0] }))[0].motion).toHaveLength(9);
  });

  test("keys its camera and lists its frames", async () => {
    const keyframes = [
      { frame: 1, position: [0, 0, 2], fov: 60 },
      { frame: 3, position: [0, 0, 6], fov: 120 },
    ];
    const scene = await keyed([], { camera: { keyframes }, animation: { frames: "1-3", shutter: 1 } });
    const { camera } = await scene.frame(2);
    expect(camera).toMatchObject({ tanHalfFov: near(1), focusDistance: near(4) });
    expect(transformDirection(camera.transform, [0, 0, -1])).toEqual(near([0, 0, -1]));
    expect(camera.motion!.map((step) => step[11])).toEqual(near([3, 5]));
    expect(scene.frames).toEqual([1, 2, 3]);
  });
});
