import type { Color, Material, Vector } from "@rayfarm/scene/frame";
import { rotation, scaling, translation } from "@rayfarm/scene/math";
import { describe, expect, test } from "vitest";
import { pbrWith } from "../testing/flat-materials.js";
import { at, chain, evenSky, FLOOR, glowing, lamp, onFloor, overhead, place } from "../testing/frames.js";
import { probe, probeFloor, sun, unlit } from "../testing/frames.js";
import { average, deviation, expectAlike, expectColor, useRenderer } from "../testing/pictures.js";
import { cube, smoothBall, SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const byScattering = useRenderer({ strategy: "scattering" });

const CUBE = cube();
const clear = { roughness: { value: 0 }, transmission: { value: 1 } };
const thin = (color: Color = [1, 1, 1]) => pbrWith({ ...clear, color: { value: color } });
const solid = (ior = 1.5, absorption: Color = [0, 0, 0], roughness = 0) =>
  pbrWith({ ...clear, ior, volume: { absorption }, roughness: { value: roughness } });
const box = (material: Material, center: Vector, half: Vector) =>
  place(CUBE, material, chain(translation(center), scaling(half)));
const slab = (material: Material, from: number, to: number, half = 40) =>
  box(material, [0, 0, (from + to) / 2], [half, half, (to - from) / 2]);

const cosWithin = (sinInAir: number, ior: number) => Math.sqrt(1 - (sinInAir / ior) ** 2);

function fresnel(a: number, b: number, sinInAir = 0): number {
  const [i, t] = [cosWithin(sinInAir, a), cosWithin(sinInAir, b)];
  return (((a * i - b * t) / (a * i + b * t)) ** 2 + ((a * t - b * i) / (a * t + b * i)) ** 2) / 2;
}

/** Of a plane slab, with all its inner reflections. `within` is what one passage leaves. */
const throughSlab = (reflectance: number, within = 1) =>
  ((1 - reflectance) ** 2 * within) / (1 - (reflectance * within) ** 2);

/** Of boundaries that absorb nothing: Stokes' pile of plates. */
const throughPile = (...reflectances: number[]) => 1 / (1 + reflectances.reduce((sum, r) => sum + r / (1 - r), 0));

describe("a sun shines", () => {
  test("through a thin wall, less its reflection and tint", async () => {
    const instances = [FLOOR, place(SQUARE, thin([1, 0.5, 0.25]), at([0, 0, 2], 5))];
    const picture = await render({ instances, lights: [sun([0, 0, 1], 1)] });
    expectColor(picture, [1, 0.5, 0.25].map((tint) => onFloor(0.96 * tint)) as never);
  });

  test.each([0, 0.6, 0.9])("through an absorbing pane at sine %d, with no noise", async (sin) => {
    const absorption = [0, 2, 8] as const;
    const lights = [sun([sin, 0, cosWithin(sin, 1)], 1)];
    const picture = await render({ instances: [FLOOR, slab(solid(1.5, absorption), 1, 1.1)], lights });
    const through = (rate: number) => throughSlab(fresnel(1, 1.5, sin), Math.exp((-rate * 0.1) / cosWithin(sin, 1.5)));
    expectColor(picture, absorption.map((rate) => onFloor(cosWithin(sin, 1) * through(rate))) as never, {
      slack: 1e-3,
    });
    expect(deviation(picture.R)).toBeLessThan(1e-5);
  });

  test("through a pane that is a little rough", async () => {
    const instances = [FLOOR, slab(solid(1.5, [0, 0, 0], 0.1), 1, 1.01, 0.3)];
    const picture = await render({ instances, lights: [sun([0, 0, 1], 1, 0.01)], maxBounces: 2 });
    expectColor(picture, onFloor(throughSlab(0.04)), { slack: 0.02 });
  });

  test.each([
    ["sphere", SPHERE],
    ["mesh", smoothBall(8)],
  ])("through a glass %s with about the right total, and no fireflies", async (_, shape) => {
    const instances = [FLOOR, place(shape, solid(), at([0, 0, 1.5]))];
    const lights = [sun([0, 0, 1], 1, 0.005)];
    const { R } = await render({ instances, lights, camera: overhead(0.7, [0, 0, 0.1]), maxBounces: 8, samples: 256 });
    expect(average(R) / onFloor(1)).toBeCloseTo(0.93, 1);
    expect(Math.max(...R)).toBeLessThan(onFloor(1.1));
  });

  test("into water, where radiance is the square of its index higher than the camera sees", async () => {
    const water = solid(1.33, [0, 0.5, 1]);
    const picture = await render({ instances: [FLOOR, slab(water, -1, 2)], lights: [sun([0.6, 0, 0.8], 1)] });
    const arriving = (rate: number) =>
      ((1 - fresnel(1, 1.33, 0.6)) * Math.exp(-rate * (2 / cosWithin(0.6, 1.33) + 0.01))) / 1.33 ** 2;
    expectColor(picture, [0, 0.5, 1].map((rate) => onFloor(0.8 * arriving(rate))) as never);
  });
});

describe("a point light shines", () => {
  test.each([0, 0.1])("out of a glass globe, once, with radius %d", async (radius) => {
    const instances = [FLOOR, place(SPHERE, solid(), at([0, 0, 3], 0.3))];
    const picture = await render({ instances, lights: [lamp([0, 0, 3], 9, { radius })], maxBounces: 4 });
    expectColor(picture, onFloor(0.96), { slack: 0.01 });
  });

  test("through a thick pane, which makes it look nearer", async () => {
    const picture = await render({ instances: [FLOOR, slab(solid(), 1, 1.9)], lights: [lamp([0, 0, 3], 1)] });
    expectColor(picture, onFloor(throughSlab(0.04) / (2.1 + 0.9 / 1.5) ** 2));
  });

  test("through the water that it is in", async () => {
    const instances = [FLOOR, slab(solid(1.33, [0, 0.5, 1]), -1, 9)];
    const picture = await render({ instances, lights: [lamp([0, 0, 2], 4)] });
    expectColor(picture, [0, 0.5, 1].map((rate) => onFloor(Math.exp(-rate * 2.01))) as never);
  });
});

test.each([
  ["a thin wall", place(SQUARE, thin([1, 0.7, 0.4]), at([0, 0, 1], 9))],
  [
    "a turned pane",
    place(CUBE, solid(1.5, [0, 3, 9]), chain(at([0, 0, 1]), rotation([1, 0, 0], 5), scaling([9, 9, 0.02]))),
  ],
  ["a ball", place(SPHERE, solid(), at([0, 0, 1], 0.7))],
])("an area light and a sun behind %s are counted once", async (name, glass) => {
  const instances = [FLOOR, glass, place(SQUARE, glowing(2), at([0, 0, 2], 1.5))];
  const lights = [sun([1, 0, 0.6], name === "a ball" ? 1e-6 : 1, 0.4)];
  const scene = { instances, lights, camera: probeFloor(), maxBounces: 40, samples: 2048 };
  expectAlike(await render(scene), await byScattering(scene), 1);
});

describe("paths know what they are inside of", () => {
  const behind = place(SQUARE, unlit(1), at([0, 0, -5], 9));
  const seen = { camera: probe([0.1, 0.2, 5], [0.1, 0.2, 0]), maxBounces: 40, samples: 1024 };
  const [air, glass, water, ice] = [1, 1.5, 1.33, 1.31];

  test.each([0, 0.01])("water that overlaps glass by %d borders on glass", async (overlap) => {
    const instances = [
      behind,
      slab(solid(), 1, 1.1, 4),
      slab(solid(water), -1 - overlap, 1 + overlap, 3),
      slab(solid(), -1.1, -1, 4),
    ];
    const [outer, inner] = [fresnel(air, glass), fresnel(glass, water)];
    expectColor(await render({ ...seen, instances }), throughPile(outer, inner, inner, outer));
  });

  test("ice in water in glass, each of which absorbs only where it is innermost", async () => {
    const nested = (ior: number, absorption: Color, half: number) =>
      box(solid(ior, absorption), [0, 0, 0], [half, half, half]);
    const instances = [
      behind,
      nested(glass, [0.2, 0, 0], 3),
      nested(water, [0, 0.2, 0], 2.5),
      nested(ice, [0, 0, 0.2], 1),
    ];
    const boundaries = [fresnel(air, glass), fresnel(glass, water), fresnel(water, ice)];
    const through = throughPile(...boundaries, ...boundaries);
    const expected = [1, 3, 2].map((length) => through * Math.exp(-0.2 * length));
    expectColor(await render({ ...seen, instances }), expected as never, { slack: 2e-3 });
  });

  test.each([
    ["box", slab(solid(water, [0, 0.1, 0.2]), -9, 9)],
    ["ball", place(SPHERE, solid(water, [0, 0.1, 0.2]), at([0, 0, 0], 20))],
    ["sheet", place(SQUARE, solid(water, [0, 0.1, 0.2]), at([0, 0, 6], 50))],
  ])("a camera under a %s of water", async (_, body) => {
    expectColor(await render({ ...seen, instances: [behind, body] }), [1, Math.exp(-1), Math.exp(-2)]);
  });
});

test("bounces on glass are free as far as glassBounces goes", async () => {
  const instances = Array.from({ length: 12 }, (_, index) => slab(solid(), index, index + 0.1));
  const scene = { instances, environment: evenSky(1), camera: probe([0, 0, 20], [0, 0, 0]), maxBounces: 8 };
  expect(average((await render({ ...scene, glassBounces: 64 })).R)).toBeGreaterThan(0.97);
  expect(average((await render(scene)).R)).toBeLessThan(0.3);
});
