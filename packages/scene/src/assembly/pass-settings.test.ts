import { expect, test } from "vitest";
import type { Frame } from "../frame.js";
import { GltfBuilder } from "../testing/gltf.js";
import { firstFrame, meshOf, open, refusal, TRIANGLE_OBJ } from "../testing/scenes.js";

const namesOf = ({ instances }: Frame) => instances.map(({ name, parts }) => [name, parts[0].materialName]);

test("objects and materials are named by their models, or by the scene file", async () => {
  const gltf = new GltfBuilder().gltf({
    nodes: [{ mesh: 0, name: "door" }, { mesh: 0 }, { mesh: 1 }],
    meshes: [
      { name: "panel", primitives: [{ attributes: { POSITION: 0 }, material: 0 }] },
      { primitives: [{ attributes: { POSITION: 0 }, material: 1 }] },
    ],
    materials: [{ name: "oak" }, {}],
  });
  const scene = {
    materials: { a: { type: "lambertian" }, b: { type: "lambertian" } },
    objects: [
      { type: "model", file: "m.gltf" },
      { type: "model", file: "chair.obj", material: "a" },
      { type: "model", file: "chair.obj", material: "b", name: "spare" },
      { type: "model", file: "chair.obj" },
    ],
  };
  const files = { "s.json": scene, "m.gltf": gltf, "chair.obj": `usemtl pine\n${TRIANGLE_OBJ}` };
  expect(namesOf(await firstFrame(files, { pass: ["cryptomatte"] }))).toEqual([
    ["door", "oak"],
    ["panel", "oak"],
    ["node_2", "material_1"],
    ["chair", "a"],
    ["spare", "b"],
    ["chair", "pine"],
  ]);
  expect((await firstFrame(files)).instances.filter(({ name }) => name)).toEqual([]);
});

test("a morph has each vertex's way to the frames before and after, blurred or not", async () => {
  const builder = new GltfBuilder();
  const targets = [{ POSITION: builder.accessor("VEC3", [0, 0, 1, 0, 0, 0, 0, 0, 0]) }];
  const gltf = builder.gltf({
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, targets }] }],
    animations: [builder.clip(0, "weights", [0, 1, 2], [0, 0.25, 1])],
  });
  for (const shutter of [0, 0.5]) {
    const { attributes } = meshOf(
      await (await open({ "m.gltf": gltf }, { fps: 1, shutter, pass: ["motion"] })).frame(2),
    );
    expect([attributes?.["motion.previous"][2], attributes?.["motion.next"][2]]).toEqual([-0.25, 0.75]);
  }
});

test("equal requests are equal settings, and light groups are listed only when a pass needs them", async () => {
  const lights = ["rim", "key", "default", "key"].map((group) => ({ type: "point", position: [0, 0, 0], group }));
  const files = { "s.json": { lights, environment: { type: "studio", group: "sky" } } };
  expect((await open(files, { pass: ["position", "light-groups", "position"] })).render).toMatchObject({
    pass: ["light-groups", "position"],
    lightGroups: ["key", "rim", "sky"],
  });
  expect((await open(files, { pass: [] })).render).toEqual((await open({ "s.json": {} })).render);
  expect(await refusal(open({ "s.json": { lights: [{ ...lights[0], group: "a.b" }] } }))).toMatch(/group.*dot/);
});
