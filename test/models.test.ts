// Faults that users of other renderers have met in model files, checked on the picture.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { render, type SceneDescription } from "rayfarm";
import { expect, test } from "vitest";
import { GltfBuilder } from "../packages/scene/src/testing/gltf.js";
import { hdr } from "../packages/scene/src/testing/pictures.js";
import { png, writeFiles, type FileSet } from "../packages/scene/src/testing/scenes.js";

const SIDE = 8;

/** The RGB of each pixel of a view down -z at the square from (0, 0) to (2, 2). */
async function picture(scene: SceneDescription, files: FileSet, samples = 4): Promise<number[][]> {
  const camera = { type: "orthographic", position: [1, 1, 9], lookAt: [1, 1, 0], height: 2 };
  const folder = writeFiles({ "s.json": { camera, render: { maxBounces: 0 }, ...scene }, ...files });
  const options = { width: SIDE, height: SIDE, samples, filter: "box", threads: 1 } as const;
  const { pixels } = await render(join(folder, "s.json"), options);
  return Array.from({ length: SIDE * SIDE }, (_, i) => Array.from(pixels.subarray(4 * i, 4 * i + 3)));
}

const at = (pixels: number[][], x: number, y: number) =>
  pixels[Math.floor(((2 - y) * SIDE) / 2) * SIDE + Math.floor((x * SIDE) / 2)];
const about = (...rgb: number[]) => rgb.map((value) => expect.closeTo(value, 2));

/** Gives a white matte surface that faces it the value 1. */
const sun = (direction: [number, number, number]) => [{ type: "directional" as const, direction, intensity: Math.PI }];

const SQUARE = [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0];
const MATTE = {
  pbrMetallicRoughness: { metallicFactor: 0 },
  extensions: { KHR_materials_specular: { specularFactor: 0 } },
};

test.each([true, false])(
  "a mirrored model is lit like its twin, normal map and all (tangents: %s)",
  async (hasTangents) => {
    const builder = new GltfBuilder();
    const attributes = {
      POSITION: builder.accessor("VEC3", SQUARE),
      NORMAL: builder.accessor("VEC3", Array.from({ length: 6 }, () => [0, 0, 1]).flat()),
      TEXCOORD_0: builder.accessor("VEC2", [0, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0]),
      TANGENT: hasTangents ? builder.accessor("VEC4", Array.from({ length: 6 }, () => [1, 0, 0, 1]).flat()) : undefined,
    };
    const files = {
      "m.gltf": builder.gltf({
        meshes: [{ primitives: [{ attributes, material: 0 }] }],
        materials: [{ ...MATTE, normalTexture: { index: 0 } }],
        textures: [{ source: 0 }],
        images: [{ uri: "Normal%20Map.png" }],
      }),
      // Leans to the right and upward.
      "Normal Map.png": await png([170, 170, 240]),
    };
    const brightness = async (x: number, y: number, toward: number) => {
      const objects = [
        {
          type: "model" as const,
          file: "m.gltf",
          scale: [x, y, 1] as [number, number, number],
          translate: [1, 1, 0] as [1, 1, 0],
        },
      ];
      return at(await picture({ objects, lights: sun([-x * toward, -y * toward, -2]) }, files), 1.1, 0.6)[0];
    };
    const twin = await brightness(1, 1, 1);
    expect(twin).toBeGreaterThan(0.9);
    expect(await brightness(1, 1, -1)).toBeLessThan(0.55);
    expect(await brightness(-1, 1, 1)).toBeCloseTo(twin, 3);
    expect(await brightness(1, -1, 1)).toBeCloseTo(twin, 3);
  },
);

test("a concave OBJ face keeps its notch, is opaque with d 1 and Tr 0, and shows its texture upright", async () => {
  const corners = [
    [2, 1],
    [1, 1],
    [1, 2],
    [0, 2],
    [0, 0],
    [2, 0],
  ];
  const vertices = corners.map(([x, y]) => `v ${x} ${y} 0\nvt ${x / 2} ${y / 2}\n`).join("");
  const [red, green, blue] = [
    [255, 0, 0],
    [0, 255, 0],
    [0, 0, 255],
  ];
  const pixels = await picture(
    { objects: [{ type: "model", file: "m.obj" }], lights: sun([0, 0, -1]) },
    {
      "m.obj": `mtllib m.mtl\n${vertices}usemtl a\nf 1/1 2/2 3/3 4/4 5/5 6/6\n`,
      "m.mtl": "newmtl a\nKd 1 1 1\nKs 0 0 0\nd 1\nTr 0\nmap_Kd -clamp on Maps\\Old Tiles.PNG\n",
      "maps/old tiles.png": await png([red, red, green, blue].flat(), 2),
    },
  );
  expect([at(pixels, 0.1, 1.9), at(pixels, 1.1, 1.1), at(pixels, 0.1, 0.1), at(pixels, 1.9, 0.1)]).toEqual([
    about(1, 0, 0),
    about(0, 0, 0),
    about(0, 1, 0),
    about(0, 0, 1),
  ]);
});

test("a narrow, flat .hdr far above 65,504 gives the right light", async () => {
  const pixels = await picture(
    {
      environment: { type: "image", file: "sky.hdr", intensity: 2 ** -20 },
      objects: [
        { type: "quad", corner: [0, 0, 0], u: [2, 0, 0], v: [0, 2, 0], material: { type: "lambertian", color: 0.5 } },
      ],
    },
    { "sky.hdr": hdr("-Y 2 +X 4", Array.from({ length: 8 }, () => [128, 128, 128, 149]).flat()) },
    256,
  );
  expect(pixels.reduce((sum, [red]) => sum + red, 0) / pixels.length).toBeCloseTo(0.5, 2);
});

test("degenerate triangles and unusable normals shade as if they were not there", async () => {
  const builder = new GltfBuilder();
  const attributes = {
    POSITION: builder.accessor("VEC3", [...SQUARE, 0, 0, 1, 0, 0, 1, 1, 1, 1, NaN, 0, 1, 1, 0, 1, 0, 1, 1]),
    NORMAL: builder.accessor("VEC3", [...Array(9).fill(0), ...Array(9).fill(NaN), ...Array(18).fill(Infinity)]),
  };
  const pixels = await picture(
    { objects: [{ type: "model", file: "m.glb", translate: [1, 1, 0], scale: 2 }], lights: sun([0, 0, -1]) },
    { "m.glb": builder.glb({ meshes: [{ primitives: [{ attributes, material: 0 }] }], materials: [MATTE] }) },
  );
  expect(pixels).toEqual(pixels.map(() => about(1, 1, 1)));
});

test("a bare model gives the same picture at any size and place", async () => {
  const [plain, ...others] = await Promise.all(
    [
      [1, 0],
      [1000, 0],
      [0.001, 0],
      [1, 1000],
    ].map(async ([size, shift]) => {
      const corners = [
        [0, 0, 0],
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
      ].map((corner) => corner.map((x) => x * size + shift));
      const text = `${corners.map((corner) => `v ${corner.join(" ")}\n`).join("")}f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n`;
      const path = join(writeFiles({ "m.obj": text }), "m.obj");
      return (await render(path, { width: SIDE, height: SIDE, samples: 64, threads: 1 })).pixels;
    }),
  );
  for (const other of others) {
    expect(other.reduce((sum, value, i) => sum + Math.abs(value - plain[i]), 0) / plain.length).toBeLessThan(0.002);
  }
});

const EXAMPLES = join(import.meta.dirname, "../examples");

test.each(readdirSync(EXAMPLES).filter((name) => name.endsWith(".yaml")))("the example %s renders", async (name) => {
  const { pixels } = await render(join(EXAMPLES, name), { width: 16, height: 9, samples: 2, threads: 1 });
  const reds = pixels.filter((_, i) => i % 4 === 0);
  expect(reds.every(Number.isFinite)).toBe(true);
  expect(Math.max(...reds) - Math.min(...reds)).toBeGreaterThan(0.1);
});
