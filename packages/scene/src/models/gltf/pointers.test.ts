import { expect, test } from "vitest";
import { GltfBuilder } from "../../testing/gltf.js";
import { cornersOf, firstFrame, meshOf, near, open, pbrOf, png, refusal } from "../../testing/scenes.js";

const image = { uri: `data:image/png;base64,${(await png([1, 2, 3])).toString("base64")}` };
const textures = { textures: [{ source: 0 }], images: [image] };

/** Each pointer goes from its first value at 0 s to its second at 1 s. Frame 13 is half way. */
function animated(rest: Record<string, unknown>, pointers: Record<string, number[][]>, builder = new GltfBuilder()) {
  const input = builder.accessor("SCALAR", [0, 1], { min: [0], max: [1] });
  const samplers = Object.entries(pointers).map(([pointer, keys]) =>
    pointer.endsWith("visible")
      ? { input, output: builder.accessor("SCALAR", Uint8Array.from(keys.flat())), interpolation: "STEP" }
      : {
          input,
          output: builder.accessor((["SCALAR", "VEC2", "VEC3", "VEC4"] as const)[keys[0].length - 1], keys.flat()),
        },
  );
  const channels = Object.keys(pointers).map((pointer, sampler) => ({
    sampler,
    target: { path: "pointer", extensions: { KHR_animation_pointer: { pointer } } },
  }));
  const extensionsRequired = ["KHR_animation_pointer"];
  return open(
    { "m.gltf": builder.gltf({ ...rest, extensionsRequired, animations: [{ channels, samplers }] }) },
    { fps: 24 },
  );
}

test("a material's factors and texture transforms are played, and a texture under a factor of 0 is found", async () => {
  const emissiveTexture = { index: 0, extensions: { KHR_texture_transform: {} } };
  const scene = await animated(
    { ...textures, materials: [{ emissiveTexture }] },
    {
      "/materials/0/emissiveFactor": [
        [0, 0, 0],
        [1, 0.5, 0],
      ],
      "/materials/0/pbrMetallicRoughness/baseColorFactor/1": [[1], [0]],
      "/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset": [
        [0, 0],
        [2, 4],
      ],
    },
  );
  const [first, middle, last, later] = await Promise.all([1, 13, 25, 26].map((number) => scene.frame(number)));
  expect(pbrOf(first).emission).toBeUndefined();
  expect(pbrOf(middle)).toMatchObject({
    color: { value: [1, 0.5, 1] },
    emission: { value: [0.5, 0.25, 0], texture: { uvTransform: [1, 0, 1, 0, 1, 2] } },
  });
  expect(meshOf(middle)).toBe(meshOf(first));
  expect(pbrOf(later)).toBe(pbrOf(last));
  expect(scene.warnings).toEqual([]);
});

test("nodes, single weights, cameras and lights are played", async () => {
  const builder = new GltfBuilder();
  const targets = [{ POSITION: 0 }, { POSITION: builder.accessor("VEC3", [0, 0, 2, 0, 0, 2, 0, 0, 2]) }];
  const scene = await animated(
    {
      nodes: [{ mesh: 0 }, { camera: 0, translation: [0, 0, 9], extensions: { KHR_lights_punctual: { light: 0 } } }],
      meshes: [{ primitives: [{ attributes: { POSITION: 0 }, targets }] }],
      cameras: [{ type: "perspective", perspective: { yfov: 1 } }],
      extensions: { KHR_lights_punctual: { lights: [{ type: "spot", intensity: 0 }] } },
    },
    {
      "/nodes/0/translation": [
        [0, 0, 0],
        [1, 0, 0],
      ],
      "/nodes/0/weights/1": [[0], [1]],
      "/cameras/0/perspective/yfov": [[1], [0.5]],
      "/extensions/KHR_lights_punctual/lights/0/intensity": [[0], [8]],
      "/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle": [[0.5], [1.5]],
    },
    builder,
  );
  const { instances, camera, lights } = await scene.frame(13);
  expect(cornersOf(instances[0])[0]).toEqual(near([0.5, 0, 1]));
  expect(camera).toMatchObject({ tanHalfFov: near(Math.tan(0.375)) });
  expect(lights).toMatchObject([{ intensity: [4, 4, 4], cone: { cosOuter: near(Math.cos(1)) } }]);
});

test("a spot that fades in is read as Blender's exporter writes it", async () => {
  const scene = await animated(
    {
      asset: { version: "2.0", generator: "Khronos glTF Blender I/O v5.2" },
      nodes: [{ mesh: 0, extensions: { KHR_lights_punctual: { light: 0 } } }],
      extensions: { KHR_lights_punctual: { lights: [{ type: "spot", intensity: 0 }] } },
    },
    {
      "/extensions/KHR_lights_punctual/lights/0/intensity": [[0], [683]],
      "/extensions/KHR_lights_punctual/lights/0/spot.outerConeAngle": [[0.5], [1]],
    },
  );
  const { lights } = await scene.frame(25);
  expect(lights).toMatchObject([{ intensity: near([1, 1, 1]), cone: { cosOuter: near(Math.cos(1)) } }]);
});

test("visibility reaches the meshes and lights below a node", async () => {
  const scene = await animated(
    {
      nodes: [
        { children: [1], extensions: { KHR_node_visibility: { visible: false } } },
        { mesh: 0, extensions: { KHR_lights_punctual: { light: 0 } } },
      ],
      extensions: { KHR_lights_punctual: { lights: [{ type: "directional" }] } },
    },
    { "/nodes/0/extensions/KHR_node_visibility/visible": [[0], [7]] },
  );
  expect(await scene.frame(24)).toMatchObject({ instances: [], lights: [] });
  expect(await scene.frame(25)).toMatchObject({ instances: [{ id: 1 }], lights: [{ type: "directional" }] });
});

test("a pointer to nothing is named, and values of the wrong size are refused", async () => {
  const values = [[0], [1]];
  const pointers = {
    "/materials/3/alphaCutoff": values,
    "/materials/0/__proto__/x": values,
    "/cameras/0/perspective/znear": values,
  };
  const { warnings } = await animated({ materials: [{}] }, pointers);
  expect(warnings).toEqual([expect.stringContaining("/materials/3/alphaCutoff"), expect.stringContaining("__proto__")]);
  const wrong = animated({ materials: [{}] }, { "/materials/0/emissiveFactor": values });
  expect(await refusal(wrong.then((scene) => scene.frame(1)))).toMatch(/emissiveFactor should be VEC3/);
});

test("iridescence, dispersion and diffuse transmission come from glTF as from a scene file", async () => {
  const extensions = {
    KHR_materials_transmission: { transmissionFactor: 0.5 },
    KHR_materials_volume: { thicknessFactor: 1 },
    KHR_materials_dispersion: { dispersion: 0.4 },
    KHR_materials_diffuse_transmission: { diffuseTransmissionFactor: 0.25, diffuseTransmissionColorFactor: [1, 0, 0] },
    KHR_materials_iridescence: { iridescenceFactor: 1, iridescenceThicknessTexture: { index: 0 } },
  };
  const material = {
    type: "pbr",
    transmission: 0.5,
    dispersion: 0.4,
    diffuseTransmission: 0.25,
    diffuseTransmissionColor: [1, 0, 0],
    iridescence: 1,
    iridescenceThicknessMap: { type: "image", file: "a.png", channel: "g" },
  };
  for (const files of [
    { "m.gltf": new GltfBuilder().gltf({ ...textures, materials: [{ extensions }] }) },
    { "s.json": { objects: [{ type: "sphere", material }] }, "a.png": await png([1, 2, 3]) },
  ] as Parameters<typeof firstFrame>[0][]) {
    expect(pbrOf(await firstFrame(files))).toMatchObject({
      dispersion: 0.4,
      diffuseTransmission: { weight: { value: 0.25 }, color: { value: [1, 0, 0] } },
      iridescence: { weight: { value: 1 }, ior: 1.3, thickness: { value: 300, offset: 100, channel: 1 } },
    });
  }
});
