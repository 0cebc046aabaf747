import type { Color, PbrMaterial } from "@rayfarm/scene/frame";
import { scaling, translation } from "@rayfarm/scene/math";
import { expect, test } from "vitest";
import { graphMaterial } from "../testing/graph-material.js";
import { at, chain, colorOf, evenSky, glowing, place, probe, sun, unlit } from "../testing/frames.js";
import { average, expectAlike, expectColor, useRenderer } from "../testing/pictures.js";
import { cube, SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const byScattering = useRenderer({ strategy: "scattering" });

const wax = (color: number | Color, radius: number | Color, weight = 1): PbrMaterial => ({
  type: "pbr",
  color: { value: colorOf(color) },
  metallic: { value: 0 },
  roughness: { value: 0.5 },
  ior: 1.5,
  specular: { value: 0 },
  specularColor: { value: colorOf(1) },
  subsurface: { weight: { value: weight }, radius: colorOf(radius) },
});

const CUBE = cube();
const slabOf = (thickness: number) => chain(translation([0, 0, -thickness / 2]), scaling([20, 20, thickness / 2]));
const FURNACE = { camera: probe([0.3, 0, 5], [0.3, 0, 0]), environment: evenSky(1), samples: 512, maxBounces: 0 };
const COLOR: Color = [0.9, 0.5, 0.15];

test.each([
  ["that is all subsurface", wax(COLOR, [0.1, 0.02, 0.01])],
  ["that is half diffuse, with a radius of 0 in one channel", wax(COLOR, [0.1, 0, 0.01], 0.5)],
  ["whose radius is too small for the numbers", wax(COLOR, 1e-7)],
])("a thick slab %s has its colour under an even sky, in one bounce", async (_, material) => {
  expectColor(await render({ ...FURNACE, instances: [place(CUBE, material, slabOf(20))] }), COLOR);
});

test.each([0.01, [1, 0.2, 0.05] as const])("a white ball with a radius of %s vanishes there", async (radius) => {
  expectColor(await render({ ...FURNACE, instances: [place(SPHERE, wax(1, radius), at([0, 0, 0]))] }), 1);
});

test("a walk passes the surfaces of other objects", async () => {
  const inside = [0.02, 0.05].map((depth) => place(SQUARE, unlit(0), at([0, 0, -depth], 9), { id: 2 }));
  const instances = [place(CUBE, wax(COLOR, 0.05), slabOf(20)), ...inside];
  expectColor(await render({ ...FURNACE, instances }), COLOR);
});

test("a white slab lets through what the theory of radiative transfer says", async () => {
  // Van de Hulst 1980, Multiple Light Scattering: 4 / (3 (τ + 2 q)) for diffuse light, with Hopf's q of 0.7104.
  const instances = [
    place(CUBE, wax(1, [0.1, 0.25, 0.2]), slabOf(1)),
    place(SQUARE, glowing(1), at([0, 0, -1.01], 99), { id: 2 }),
  ];
  const [r, g, b] = [10, 4, 5].map((depth) => 4 / (3 * (depth + 2 * 0.7104)));
  expectColor(await render({ ...FURNACE, environment: evenSky(0), samples: 2048, instances }), [r, g, b]);
});

test("light is counted once where a walk comes out", async () => {
  const instances = [place(SPHERE, wax(COLOR, 0.3, 0.7), at([0, 0, 0]))];
  const scene = { ...FURNACE, instances, lights: [sun([1, 0, 0], 3, 0.8)], maxBounces: 2, samples: 2048 };
  expectAlike(await render(scene), await byScattering(scene), 1);
});

test.each(["random-walk", "burley", "random-walk-legacy", "random-walk-skin"])(
  "Blender's method %s comes close to its colour",
  async (falloff) => {
    const material = await graphMaterial({ out: { type: "subsurface-scattering", color: [0.8, 0.5, 0.2], falloff } });
    const { R, G, B } = await render({ ...FURNACE, instances: [place(CUBE, material, slabOf(20))] });
    [R, G, B].forEach((channel, index) =>
      expect(Math.abs(average(channel) - [0.8, 0.5, 0.2][index])).toBeLessThan(0.06),
    );
  },
);
