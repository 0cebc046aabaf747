// Whatever a file holds, loading it gives a frame that keeps its promises, or a SceneError.
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Mesh } from "./frame.js";
import { SceneError } from "./index.js";
import { determinant } from "./math/index.js";
import { GltfBuilder, textured } from "./testing/gltf.js";
import { binaryPly, binaryStl, TEXT_PLY, TEXT_STL } from "./testing/meshes.js";
import { exr, hdr } from "./testing/pictures.js";
import { open, png, type FileSet } from "./testing/scenes.js";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 250) };

function isFiniteThroughout(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (value instanceof Float32Array) return value.every(Number.isFinite);
  return typeof value !== "object" || value === null || Object.values(value).every(isFiniteThroughout);
}

function isSound({ positions, indices, normals, tangents, uv0, uv1, colors }: Mesh): boolean {
  const count = positions.length / 3;
  const sizes = [
    [normals, 3],
    [tangents, 4],
    [uv0, 2],
    [uv1, 2],
    [colors, 4],
  ] as const;
  return (
    indices.length % 3 === 0 &&
    indices.every((i) => i < count) &&
    sizes.every(([array, size]) => !array || array.length === size * count)
  );
}

async function check(files: FileSet): Promise<void> {
  let frame;
  try {
    frame = await (await open(files, { shutter: 0.5 })).frame(3);
  } catch (error) {
    if (error instanceof SceneError) return;
    throw error;
  }
  expect(isFiniteThroughout(frame)).toBe(true);
  expect(determinant(frame.camera.transform)).toBeCloseTo(1);
  for (const { parts, transform } of frame.instances) {
    expect(determinant(transform)).not.toBe(0);
    for (const { shape } of parts) expect(shape.type !== "mesh" || isSound(shape)).toBe(true);
  }
}

const builder = new GltfBuilder();
const gltf = {
  ...textured("t.png"),
  meshes: [
    {
      weights: [0.5],
      primitives: [
        {
          material: 0,
          mode: 4,
          indices: builder.accessor("SCALAR", Uint8Array.of(0, 1, 2)),
          targets: [{ POSITION: 0 }],
          attributes: {
            POSITION: 0,
            NORMAL: 0,
            COLOR_0: 0,
            JOINTS_0: builder.accessor("VEC4", new Uint8Array(12)),
            WEIGHTS_0: builder.accessor("VEC4", Array(12).fill(0.25)),
          },
        },
      ],
    },
  ],
  nodes: [
    { mesh: 0, skin: 0, children: [1, 2] },
    { camera: 0, scale: [1, 1, 1], rotation: [0, 0, 0, 1], extensions: { KHR_lights_punctual: { light: 0 } } },
    { mesh: 0, translation: [1, 2, 3], extensions: { EXT_mesh_gpu_instancing: { attributes: { SCALE: 0 } } } },
  ],
  skins: [{ joints: [1] }],
  cameras: [{ type: "perspective", perspective: { yfov: 1, aspectRatio: 1 } }],
  extensions: { KHR_lights_punctual: { lights: [{ type: "spot", intensity: 2, spot: { outerConeAngle: 1 } }] } },
  animations: [
    builder.clip(1, "rotation", [0, 1], [0, 0, 0, 1, 0, 1, 0, 0]),
    builder.clip(0, "weights", [0, 1], [0, 1]),
  ],
};
builder.accessors[0].sparse = { count: 1, indices: { bufferView: 1, componentType: 5121 }, values: { bufferView: 0 } };

const scene = {
  render: { width: 8 },
  camera: {
    fov: 30,
    up: [0, 1, 0],
    keyframes: [
      { frame: 1, position: [1, 2, 3] },
      { frame: 5, position: [3, 0, 1], lookAt: [0, 0, 1] },
    ],
  },
  environment: { type: "gradient", bottom: 1, top: "#102030" },
  materials: { a: { type: "pbr", transmission: 1, attenuationColor: 0.5, color: { type: "checker", repeat: 2 } } },
  objects: [
    {
      type: "sphere",
      radius: 1,
      material: "a",
      keyframes: [
        { frame: 1, scale: 1, interpolation: "smooth" },
        { frame: 4, scale: [1, 2, 1] },
      ],
    },
    { type: "quad", u: [1, 0, 0], v: [0, 1, 0], rotate: [0, 5, 0] },
    {
      type: "mesh",
      positions: [
        [0, 0, 0],
        [1, 0, 0],
        [0, 1, 0],
      ],
      triangles: [[0, 1, 2]],
    },
  ],
  lights: [{ type: "spot", position: [0, 1, 0], direction: [0, -1, 0] }],
};

const OBJ =
  "mtllib m.mtl\nv 0 0 0 1 0 0\nv 2 0 0\nv 1 1 0\nv 2 2 0\nv 0 2 0\nvt 0 1\nvn 0 0 1\nusemtl a\ns 1\nf 1/1 2 3//1 4 -1\n";
const MTL = "newmtl a\nKd 1 0 0\nNs 10\nd 0.5\nillum 7\nKe 1 1 1\nmap_Kd -s 1 2 t.png\nbump -bm 2 t.png\n";
const companions = { "m.obj": OBJ, "m.mtl": MTL, "t.png": await png([1, 2, 3]) };
const lit = (file: string) => ({ "s.json": { environment: { type: "image", file } } });

const WORDS = [
  "",
  "-1",
  "0",
  "1e999",
  "nan",
  "4294967296",
  "1e-40",
  "/",
  "\n",
  " ",
  "\\",
  "#",
  "\0",
  "\xff\xff\xff\x7f",
  "{",
  "*a",
];
const edits = fc.array(
  fc.tuple(
    fc.noBias(fc.nat(1e6)),
    fc.constantFrom("replace", "insert", "delete", "replace", "replace", "cut"),
    fc.oneof(
      fc.constantFrom(...WORDS),
      fc.noBias(fc.nat(255)).map((byte) => String.fromCharCode(byte)),
    ),
  ),
  { minLength: 1, maxLength: 3 },
);

test.each<[string, string | Buffer, FileSet?]>([
  ["m.obj", OBJ],
  ["m.mtl", MTL, { "m.obj": OBJ }],
  ["text.ply", TEXT_PLY],
  ["binary.ply", binaryPly("big")],
  ["text.stl", TEXT_STL],
  ["binary.stl", binaryStl("")],
  ["m.glb", builder.glb(gltf)],
  ["s.json", JSON.stringify(scene)],
  ["s.yaml", "objects:\n  - &a { type: box, size: 2 }\n  - *a\ncamera:\n  fov: 20\n"],
  [
    "sky.hdr",
    hdr("-Y 2 +X 8", [2, 2, 0, 8, 136, 1, 136, 2, 136, 3, 136, 129, 9, 9, 9, 130, 1, 1, 1, 7]),
    lit("sky.hdr"),
  ],
  ["sky.exr", exr([[[1, 2, 3]], [[4, 5, 6]]]), lit("sky.exr")],
])("damaged bytes of %s", async (name, clean, entry = { [name]: clean }) => {
  await open({ ...entry, ...companions, [name]: clean });
  const property = fc.asyncProperty(edits, async (changes) => {
    let text = Buffer.from(clean).toString("latin1");
    for (const [place, kind, word] of changes) {
      const at = place % (text.length + 1);
      const rest = kind === "cut" ? "" : text.slice(kind === "insert" ? at : at + word.length);
      text = text.slice(0, at) + (kind === "replace" || kind === "insert" ? word : "") + rest;
    }
    await check({ ...entry, ...companions, [name]: Buffer.from(text, "latin1") });
  });
  await fc.assert(property, RUNS);
});

function slotsOf(value: unknown): [Record<string, unknown>, string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[value, key] as never, ...slotsOf(inner)]);
}

const ODD_VALUES = [
  undefined,
  null,
  -1,
  0,
  0,
  1,
  2,
  3,
  5,
  0.5,
  1e-300,
  1e15,
  2 ** 32,
  "",
  "VEC4",
  "constructor",
  [],
  {},
  [0, 0, 0],
];

test.each([
  ["m.gltf", builder.gltf(gltf)],
  ["s.json", scene],
  ["framed.json", { ...scene, camera: { up: [0, 1, 0], fov: 30 } }],
])("odd values in %s", async (name, clean) => {
  const change = fc.tuple(fc.noBias(fc.nat(slotsOf(clean).length - 1)), fc.constantFrom(...ODD_VALUES));
  const property = fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 2 }), async (changes) => {
    const copy: object = JSON.parse(JSON.stringify(clean));
    const slots = slotsOf(copy);
    for (const [slot, value] of changes) slots[slot % slots.length][0][slots[slot % slots.length][1]] = value;
    await check({ [name]: copy, ...companions });
  });
  await fc.assert(property, RUNS);
});
