import { NodeIO } from "@gltf-transform/core";
import { EXTMeshoptCompression, KHRDracoMeshCompression } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { MeshoptEncoder } from "meshoptimizer";
import { describe, expect, test } from "vitest";
import { column, determinant } from "../../math/index.js";
import { GltfBuilder, textured, TRIANGLE } from "../../testing/gltf.js";
import { areasOf, cornersOf, firstFrame, meshOf, near, open, pbrOf, png, refusal } from "../../testing/scenes.js";

const load = (gltf: object) => firstFrame({ "m.gltf": gltf });
const withPrimitive = (primitive: object) => ({ meshes: [{ primitives: [primitive] }] });
const plain = (rest?: Record<string, unknown>) => new GltfBuilder().gltf(rest);
const imageUri = `data:image/png;base64,${(await png([1, 2, 3])).toString("base64")}`;

describe("the triangle is read from", () => {
  const check = async (files: Parameters<typeof firstFrame>[0]) =>
    expect(cornersOf((await firstFrame(files)).instances[0]).flat()).toEqual(TRIANGLE);
  const positioned = (builder: GltfBuilder, POSITION: number) => ({
    "m.glb": builder.glb(withPrimitive({ attributes: { POSITION } })),
  });

  test("a GLB at any address", () =>
    check({ "m.GLB": Buffer.concat([Buffer.of(0), new GltfBuilder().glb()]).subarray(1) }));
  test("an external buffer", () =>
    check({ "m.gltf": plain({ buffers: [{ uri: "m.bin" }] }), "m.bin": new GltfBuilder().bytes }));
  test("JSON with a mark and comments", () =>
    check({ "m.gltf": `\ufeff// mine\r\n${JSON.stringify(plain()).replace(/}$/, ",}")} // {}x` }));

  test("quantized, interleaved data", () => {
    const builder = new GltfBuilder();
    const bufferView = builder.view(Int16Array.of(0, 0, 0, 7, 32_767, 0, 0, 7, 0, 32_767, 0, 7), { byteStride: 8 });
    builder.accessors.push({ bufferView, type: "VEC3", count: 3, componentType: 5122, normalized: true });
    return check(positioned(builder, 1));
  });

  test("a sparse accessor", () => {
    const builder = new GltfBuilder();
    const indices = { bufferView: builder.view(Uint8Array.of(1, 2)), componentType: 5121 };
    const values = { bufferView: builder.view(Float32Array.from(TRIANGLE.slice(3))) };
    builder.accessors.push({ type: "VEC3", count: 3, componentType: 5126, sparse: { count: 2, indices, values } });
    return check(positioned(builder, 1));
  });

  test.each([KHRDracoMeshCompression, EXTMeshoptCompression])("$EXTENSION_NAME", async (extension) => {
    await MeshoptEncoder.ready;
    const encoders = { "draco3d.encoder": await draco.createEncoderModule(), "meshopt.encoder": MeshoptEncoder };
    const io = new NodeIO().registerExtensions([extension]).registerDependencies(encoders);
    const builder = new GltfBuilder();
    const indices = builder.accessor("SCALAR", Uint16Array.of(0, 1, 2));
    const document = await io.readBinary(builder.glb(withPrimitive({ attributes: { POSITION: 0 }, indices })));
    document.createExtension(extension as typeof KHRDracoMeshCompression).setRequired(true);
    const glb = Buffer.from(await io.writeBinary(document));
    expect(glb.includes(extension.EXTENSION_NAME)).toBe(true);
    expect(areasOf((await firstFrame({ "m.glb": glb })).instances[0])).toEqual(near([[0, 0, 0.5]]));
  });
});

test.each([
  [5, [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0]],
  [6, [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0]],
])("mode %i keeps one winding", async (mode, square) => {
  const builder = new GltfBuilder();
  const frame = await load(
    builder.gltf(withPrimitive({ mode, attributes: { POSITION: builder.accessor("VEC3", square) } })),
  );
  expect(areasOf(frame.instances[0])).toEqual([
    [0, 0, 0.5],
    [0, 0, 0.5],
  ]);
});

test("transforms nest, keep shear and mirroring, and share one mesh with its copies", async () => {
  const builder = new GltfBuilder();
  const meshes = [0, builder.accessor("VEC3", TRIANGLE)].map((POSITION) => ({
    primitives: [{ attributes: { POSITION } }],
  }));
  const nodes = [
    { mesh: 0, scale: [-1, 1, 1], translation: [0, 0, 5], children: [1] },
    { mesh: 1, matrix: [1, 0, 0, 0, 3, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1] },
    { mesh: 0, extensions: { KHR_node_visibility: { visible: false } } },
    { mesh: 0 },
  ];
  const frame = await load(builder.gltf({ meshes, nodes, scene: 1, scenes: [{ nodes: [3] }, { nodes: [0, 2] }] }));
  expect(frame.instances.map(({ transform }) => determinant(transform))).toEqual([-1, -1]);
  expect(cornersOf(frame.instances[1])).toEqual([
    [-1, 0, 5],
    [-2, 0, 5],
    [-4, 1, 5],
  ]);
  expect(meshOf(frame, 1)).toBe(meshOf(frame, 0));
});

test("GPU instances are placed inside their node", async () => {
  const builder = new GltfBuilder();
  const attributes = { TRANSLATION: builder.accessor("VEC3", [1, 0, 0, 2, 0, 0]) };
  const nodes = [{ mesh: 0, scale: [3, 3, 3], extensions: { EXT_mesh_gpu_instancing: { attributes } } }];
  const { instances } = await load(builder.gltf({ nodes }));
  expect(instances.map(({ transform, id }) => [transform[3], id])).toEqual([
    [3, 1],
    [6, 2],
  ]);
});

test("a bare model brings its camera, picture shape and lights, and is metered", async () => {
  const files = {
    "m.gltf": plain({
      nodes: [
        { mesh: 0 },
        { camera: 1, name: "plan" },
        { camera: 0, scale: [2, 2, 2], translation: [0, 0, 9] },
        {
          rotation: [-Math.SQRT1_2, 0, 0, Math.SQRT1_2],
          translation: [0, 3, 0],
          extensions: { KHR_lights_punctual: { light: 0 } },
        },
      ],
      cameras: [
        { type: "perspective", perspective: { yfov: Math.PI / 2, aspectRatio: 1 } },
        { type: "orthographic", orthographic: { xmag: 4, ymag: 2 } },
      ],
      extensions: {
        KHR_lights_punctual: { lights: [{ type: "spot", intensity: 683, spot: { outerConeAngle: Math.PI / 3 } }] },
      },
    }),
  };
  const scene = await open(files);
  expect(scene).toMatchObject({
    render: { width: 720, height: 720 },
    output: { exposure: "auto", toneMap: "neutral" },
  });
  const frame = await scene.frame(1);
  expect(frame).toMatchObject({
    camera: { tanHalfFov: near(1) },
    environment: { color: [0, 0, 0] },
    lights: [
      { position: [0, 3, 0], intensity: [683, 683, 683], cone: { direction: near([0, -1, 0]), cosOuter: near(0.5) } },
    ],
  });
  expect(column(frame.camera.transform, 2)).toEqual([0, 0, 1]);

  const chosen = { camera: { name: "plan" }, objects: [{ type: "model", file: "m.gltf", lightScale: 2 }] };
  expect(await firstFrame({ "s.json": chosen, ...files })).toMatchObject({
    camera: { type: "orthographic", halfHeight: 2 },
    lights: [{ intensity: [1366, 1366, 1366] }],
  });
});

describe("a material", () => {
  const convert = async (material: object, rest = {}) =>
    pbrOf(await load(plain({ ...textured(imageUri), materials: [material], ...rest })));
  const texture = { index: 0 };
  const data = (channel: number) => ({ channel, texture: { srgb: false } });

  test("reads each input from its channel and colour space", async () => {
    const material = await convert({
      pbrMetallicRoughness: {
        baseColorFactor: [1, 1, 1, 0.5],
        baseColorTexture: texture,
        metallicRoughnessTexture: texture,
      },
      alphaMode: "MASK",
      normalTexture: { index: 0, scale: 2 },
      emissiveFactor: [1, 0.5, 0],
      extensions: {
        KHR_materials_emissive_strength: { emissiveStrength: 4 },
        KHR_materials_ior: { ior: 1.33 },
        KHR_materials_specular: { specularTexture: texture, specularColorTexture: texture },
        KHR_materials_transmission: { transmissionFactor: 1, transmissionTexture: texture },
        KHR_materials_volume: { thicknessFactor: 1, attenuationDistance: 2, attenuationColor: [1, Math.exp(-1), 1] },
        KHR_materials_clearcoat: {
          clearcoatFactor: 1,
          clearcoatRoughnessFactor: 1,
          clearcoatRoughnessTexture: texture,
        },
        KHR_materials_sheen: { sheenColorFactor: [1, 0, 0], sheenRoughnessFactor: 1, sheenRoughnessTexture: texture },
        KHR_materials_anisotropy: { anisotropyStrength: 0.5, anisotropyRotation: Math.PI / 2 },
      },
    });
    expect(material).toMatchObject({
      color: { texture: { srgb: true } },
      opacity: { alpha: { value: 0.5, channel: 3 }, cutoff: 0.5 },
      metallic: data(2),
      roughness: data(1),
      normalMap: { scale: 2, texture: { srgb: false } },
      emission: { value: [4, 2, 0] },
      ior: 1.33,
      specular: data(3),
      specularColor: { texture: { srgb: true } },
      transmission: data(0),
      volume: { absorption: near([0, 0.5, 0]) },
      clearcoat: { roughness: data(1) },
      sheen: { roughness: data(3) },
      anisotropy: { direction: near([0, 1]) },
    });
  });

  test("may be specular-glossiness, unlit or thin-walled", async () => {
    const glossy = { glossinessFactor: 0.75, specularGlossinessTexture: texture };
    expect(await convert({ extensions: { KHR_materials_pbrSpecularGlossiness: glossy } })).toMatchObject({
      ior: 1000,
      metallic: { value: 0 },
      roughness: { value: -0.75, offset: 1, channel: 3 },
    });
    expect((await convert({ extensions: { KHR_materials_unlit: {} } })).type).toBe("unlit");
    const thin = { KHR_materials_transmission: { transmissionFactor: 1 }, KHR_materials_volume: {} };
    expect((await convert({ extensions: thin })).volume).toBeUndefined();
  });

  test("follows its sampler, texture transform and UV set", async () => {
    const builder = new GltfBuilder();
    const transform = { offset: [5, 6], rotation: Math.PI / 2, scale: [2, 3], texCoord: 2 };
    const frame = await load(
      builder.gltf({
        ...withPrimitive({
          material: 0,
          attributes: { POSITION: 0, TEXCOORD_2: builder.accessor("VEC2", [1, 2, 3, 4, 5, 6]) },
        }),
        materials: [
          {
            pbrMetallicRoughness: { baseColorTexture: { index: 0, extensions: { KHR_texture_transform: transform } } },
          },
        ],
        textures: [{ sampler: 0, extensions: { EXT_texture_webp: { source: 0 } } }],
        samplers: [{ magFilter: 9728, wrapS: 33_071, wrapT: 33_648 }],
        images: [{ uri: imageUri }],
      }),
    );
    const uvTransform = near([0, 3, 5, -2, 0, 6]);
    expect(pbrOf(frame).color.texture).toMatchObject({
      uvTransform,
      uvSet: 1,
      wrapU: "clamp",
      wrapV: "mirror",
      filter: "nearest",
    });
    expect([...meshOf(frame).uv1!]).toEqual([1, 2, 3, 4, 5, 6]);
  });

  test("does not need its occlusion map", async () => {
    expect((await convert({ occlusionTexture: texture }, { images: [{ uri: "gone.png" }] })).type).toBe("pbr");
  });
});

test("an optional extension that is lacking gets one warning", async () => {
  const { warnings } = await open({
    "m.gltf": plain({ extensionsUsed: ["EXT_lights_image_based", "KHR_materials_ior"] }),
  });
  expect(warnings).toEqual(["m.gltf: the extension EXT_lights_image_based is ignored."]);
});

const accessor = (changes: object) => ({ accessors: [{ ...new GltfBuilder().accessors[0], ...changes }] });

test.each([
  [{ extensionsRequired: ["EXT_texture_avif"] }, "it requires EXT_texture_avif"],
  [{ asset: { version: "1.0" } }, "Only glTF 2 is read"],
  [{ nodes: [{ mesh: 4 }] }, "meshes[4] is used, but there are only 1"],
  [{ nodes: [{ mesh: 0, scale: [1, null, 1] }] }, "nodes[0].scale[1] is empty"],
  [{ nodes: [{ children: [1] }, { children: [0] }] }, "its own ancestor"],
  [{ nodes: [{ children: [1, 1] }, {}] }, "two parents"],
  [
    { nodes: Array.from({ length: 2000 }, (_, i) => ({ children: i < 1999 ? [i + 1] : [] })) },
    "levels of nodes is over the limit",
  ],
  [accessor({ count: 4 }), "accessors[0] runs past the end of bufferViews[0]"],
  [accessor({ count: 4e9, bufferView: undefined }), "triangles is over the limit"],
  [accessor({ type: "VEC2" }), "POSITION should be VEC3"],
  [{ buffers: [{ uri: "data:;base64,AAAA" }] }, "buffers[0] is cut short"],
])("bad glTF is refused (%#)", async (rest, message) => expect(await refusal(load(plain(rest)))).toContain(message));

test("a cut GLB and a stray index are refused", async () => {
  const builder = new GltfBuilder();
  expect(await refusal(open({ "m.glb": builder.glb().subarray(0, -1) }))).toMatch(/^m.glb: it is cut short/);
  const indices = builder.accessor("SCALAR", Uint8Array.of(0, 1, 3));
  expect(await refusal(load(builder.gltf(withPrimitive({ attributes: { POSITION: 0 }, indices }))))).toContain(
    "uses vertex 3",
  );
});

test("a small file cannot ask for more posed copies than the triangle limit allows", async () => {
  const builder = new GltfBuilder();
  const indices = builder.accessor("SCALAR", new Uint8Array(300_000));
  const nodes = Array.from({ length: 600 }, (_, i) => ({ mesh: 0, weights: [i] }));
  const mesh = withPrimitive({ attributes: { POSITION: 0 }, indices, targets: [{ POSITION: 0 }] });
  expect(await refusal(load(builder.gltf({ ...mesh, nodes })))).toContain("morphed triangles is over the limit");
});

const withLights = (...lights: [type: string, intensity: number][]) =>
  plain({
    asset: { version: "2.0", generator: "Khronos glTF Blender I/O v4.3.47" },
    nodes: [{ mesh: 0 }, ...lights.map((_, light) => ({ extensions: { KHR_lights_punctual: { light } } }))],
    extensions: { KHR_lights_punctual: { lights: lights.map(([type, intensity]) => ({ type, intensity })) } },
  });

test.each([
  ["point", 54_351.41306588226, 1000 / (4 * Math.PI), 0],
  ["directional", 683 * Math.fround(2.3), 2.3, 0],
  ["point", 10_000 / (4 * Math.PI), 10_000 / (4 * Math.PI), 0],
  ["directional", 1000, 1000, 0],
  ["point", 0.6018999476, 0.6018999476, 0],
  ["point", 31_415.161_718, 31_415.161_718, 1],
])("Blender's %s light of %d is read as %d, with %d warnings", async (type, written, expected, warnings) => {
  const scene = await open({ "m.gltf": withLights([type, written]) });
  expect((await scene.frame(1)).lights[0].intensity[0]).toBeCloseTo(expected, 4);
  expect(scene.warnings).toHaveLength(warnings);
});

test("a lightScale that is given multiplies Blender's lights as they are written", async () => {
  const objects = [{ type: "model", file: "m.gltf", lightScale: 1 }];
  const frame = await firstFrame({ "s.json": { objects }, "m.gltf": withLights(["directional", 683]) });
  expect(frame.lights[0].intensity[0]).toBe(683);
});

test("a hidden node keeps its camera", async () => {
  const hidden = { camera: 0, translation: [0, 0, 3], extensions: { KHR_node_visibility: { visible: false } } };
  const cameras = [{ type: "perspective", perspective: { yfov: 1 } }];
  expect(column((await load(plain({ nodes: [{ mesh: 0 }, hidden], cameras }))).camera.transform, 3)).toEqual([0, 0, 3]);
});

test("a variant swaps materials, and one that the file lacks is refused", async () => {
  const extensions = { KHR_materials_variants: { mappings: [{ material: 1, variants: [0] }] } };
  const files = {
    "m.gltf": plain({
      ...withPrimitive({ attributes: { POSITION: 0 }, material: 0, extensions }),
      materials: [{}, { doubleSided: true }],
      extensionsRequired: ["KHR_materials_variants"],
      extensions: { KHR_materials_variants: { variants: [{ name: "green" }] } },
    }),
  };
  expect(pbrOf(await firstFrame(files)).singleSided).toBe(true);
  expect(pbrOf(await firstFrame(files, { variant: "green" })).singleSided).toBe(false);
  expect(await refusal(open(files, { variant: "gren" }))).toContain('Did you mean "green"?');
});

test("a GLB that is cut short or overwritten anywhere before its data says to export it again", async () => {
  const whole = new GltfBuilder().glb();
  const dataAt = 28 + whole.readUInt32LE(12);
  for (let at = 0; at < dataAt - 16; at += 12) {
    for (const bytes of [whole.subarray(0, at), Buffer.from(whole).fill(0, at, at + 12)]) {
      expect(await refusal(open({ "m.glb": bytes }))).toContain("damaged: export it again");
    }
  }
});
