import { type Vec3, vec3 } from "@rayfarm/jit";
import type { Color, Material } from "@rayfarm/scene/frame";
import { rotation, scaling } from "@rayfarm/scene/math";
import { describe, expect, test } from "vitest";
import { Lambertian } from "../bsdf/lambertian.js";
import type { Shader, SurfacePoint } from "../materials/material.js";
import { pbrWith } from "../testing/flat-materials.js";
import { at, chain, evenSky, FLOOR, glowing, matte, MIRROR, onFloor, overhead, place } from "../testing/frames.js";
import { probe, probeFloor, sun, unlit } from "../testing/frames.js";
import { average, expectAlike, expectColor, expectMean, useRenderer } from "../testing/pictures.js";
import { SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const byScattering = useRenderer({ strategy: "scattering" });

const own = (name: string, shader: Partial<Shader>) =>
  ({ type: "own", name, define: () => ({ albedo: () => vec3(0.25), ...shader }) }) as unknown as Material;
const TINT = [0.8, 0.5, 0.2] as const;
const filter = own("filter", { transparent: () => vec3(TINT) });
const gauze = own("gauze", { transparent: () => vec3(0.6), bsdf: () => new Lambertian(vec3(0.4)) });
const sheet = (material: Material, z: number) => place(SQUARE, material, at([0, 0, z], 20));
const tinted = (value: number, times = 1) => TINT.map((tint) => value * tint ** times) as unknown as Color;
const overFloor = [sun([0, 0, 1], 1)];

describe("a transparent surface", () => {
  test("tints shadows and the camera's view, and is no bounce", async () => {
    const instances = [FLOOR, sheet(filter, 1), sheet(filter, 2)];
    expectColor(await render({ instances, lights: overFloor }), tinted(onFloor(1), 2));
    expectColor(await render({ instances, lights: overFloor, camera: overhead() }), tinted(onFloor(1), 4));
  });

  test("stops rays past the limit", async () => {
    const scene = { instances: [FLOOR, sheet(filter, 1), sheet(filter, 2), sheet(filter, 3)], lights: overFloor };
    expectColor(await render({ ...scene, bounces: { transparent: 3 } }), tinted(onFloor(1), 3));
    expectColor(await render({ ...scene, bounces: { transparent: 2 } }), 0);
  });

  test("lets an area light be counted once", async () => {
    const instances = [FLOOR, sheet(gauze, 0.5), sheet(filter, 1), place(SQUARE, glowing(2), at([0, 0, 2], 1.5))];
    const scene = { instances, camera: probeFloor(), maxBounces: 2, samples: 1024 };
    expectAlike(await render(scene), await byScattering(scene), 1);
  });

  test("lowers alpha, and leaves the passes to where the ray stops", async () => {
    const scene = { camera: overhead(), environment: evenSky(1), transparent: true, passes: true };
    expectMean((await render({ ...scene, instances: [sheet(gauze, 1)], samples: 256 })).A, 0.4);
    const picture = await render({ ...scene, instances: [FLOOR, sheet(filter, 1)] });
    expectMean(picture["depth.Z"], 10);
    expectMean(picture["albedo.R"], 0.5);
  });
});

test("a material is told what kind of ray has found it", async () => {
  const colorOf = ({ ray }: SurfacePoint): Vec3 =>
    vec3(ray!.isCamera.select(1, 0), ray!.isSingular.select(ray!.glossyDepth, 0), ray!.isDiffuse.select(1, 0));
  const dome = place(
    SPHERE,
    own("dome", { usesRayHistory: true, emission: { radiance: colorOf, typical: [1, 1, 1] } }),
    at([0, 0, 0], 30),
  );
  expectColor(await byScattering({ instances: [dome] }), [1, 0, 0]);
  expectColor(await byScattering({ instances: [dome, sheet(MIRROR, 0)] }), [0, 1, 0]);
  expectColor(await byScattering({ instances: [dome, FLOOR] }), [0, 0, 0.5]);
});

test.each([0, 1, 2])("a limit of %d diffuse bounces counts as maxBounces does", async (diffuse) => {
  const wall = pbrWith({ color: { value: [0.5, 0.5, 0.5] }, specular: { value: 0 }, emission: { value: [1, 1, 1] } });
  const scene = { instances: [place(SPHERE, wall, at([0, 0, 0], 3))], maxBounces: 9, bounces: { diffuse } };
  expectColor(await render(scene), 2 - 0.5 ** (diffuse + 1));
});

test("a clamp scales direct and indirect light apart, and keeps its hue", async () => {
  const lights = [sun([0, 0, 1], [3, 6, 9].map((value) => value / onFloor(1)) as never)];
  const direct = { instances: [FLOOR], lights, maxBounces: 1 };
  expectColor(await render({ ...direct, clamp: 2 }), [3, 6, 9]);
  expectColor(await render({ ...direct, clamp: { direct: 2 } }), [1, 2, 3]);
  const inMirror = {
    instances: [FLOOR, place(SQUARE, MIRROR, at([0, 0, 1], 0.1))],
    camera: probe([-0.5, 0, 0.5], [0, 0, 1]),
  };
  expectColor(await render({ ...direct, ...inMirror, clamp: 2 }), [1, 2, 3]);
});

describe("an object", () => {
  const roof = (visibleTo: ("camera" | "shadow" | "diffuse" | "glossy")[]) =>
    place(SQUARE, matte(0), at([0, 0, 1], 1e4), { visibleTo });

  test("is met only by the rays that it is visible to", async () => {
    const seen = async (visibleTo: Parameters<typeof roof>[0], floor = FLOOR) => {
      const scene = {
        instances: [floor, roof(visibleTo)],
        camera: overhead(),
        environment: evenSky(1),
        lights: overFloor,
      };
      return average((await render(scene)).R);
    };
    expect(await seen(["camera"])).toBe(0);
    expect(await seen(["shadow", "glossy"])).toBeCloseTo(0.5, 4);
    expect(await seen(["diffuse"])).toBeCloseTo(onFloor(1), 3);
    expect(await seen(["diffuse", "shadow"], sheet(MIRROR, 0))).toBeCloseTo(1, 4);
    expect(await seen(["glossy"], sheet(MIRROR, 0))).toBe(0);
  });

  test("that is a holdout leaves a hole for the camera, and a shadow", async () => {
    const instances = [FLOOR, place(SQUARE, glowing(1), at([0, 0, 1], 1e4), { holdout: true })];
    const scene = { instances, environment: evenSky(9), transparent: true };
    const hole = await render({ ...scene, camera: overhead() });
    expect([average(hole.R), average(hole.A)]).toEqual([0, 0]);
    expectColor(await render({ ...scene, samples: 256 }), 0.5);
  });
});

test("of two faces that lie back to back, rays meet the one that faces them", async () => {
  const tilt = chain(at([0.3, 0.1, 0.2], 9), rotation([0.6, 0.8, 0], 30));
  const back = chain(tilt, rotation([1, 0, 0], 180), scaling([1.3, 0.9, 1]));
  const instances = [place(SQUARE, unlit(0.5), back), place(SQUARE, unlit(1), tilt)];
  expect(Math.min(...(await render({ instances, camera: overhead(3) })).R)).toBe(1);
});

test("faces in one place shade each other only with coincidentShadows, and a single one never shades itself", async () => {
  const slope = place(SQUARE, matte(0.5), chain(rotation([0.6, 0.8, 0], 30), at([0.1, 0.2, 0.3], 9)));
  const lit = async (instances: (typeof slope)[], coincidentShadows: boolean) =>
    average((await render({ instances, coincidentShadows, camera: overhead(3), lights: overFloor })).R) /
    onFloor(Math.sqrt(0.75));
  expect(await lit([slope, slope], false)).toBeCloseTo(1, 3);
  expect(await lit([slope], true)).toBeCloseTo(1, 3);
  expect(await lit([slope, slope], true)).toBeLessThan(0.8);
});

describe.each([
  ["copied", {}],
  ["instanced", { animated: true }],
])("the camera sees a %s single-sided face", (_, changes) => {
  const face = { ...unlit(1), singleSided: true } as Material;
  const turns = [rotation([0, 1, 0], 0), rotation([0, 1, 0], 80), rotation([1, 0, 0], 100), rotation([0, 1, 0], 180)];

  test.each(turns.flatMap((turn) => [turn, chain(turn, scaling([-1, 1, 1]))]).map((turn) => [turn]))(
    "only from the front (%#)",
    async (turn) => {
      const instances = [place(SQUARE, face, turn, changes)];
      const normal = [turn[2], turn[6], turn[10]];
      const from = (side: number) => probe(normal.map((part) => side * part + 0.1) as never, [0, 0, 0]);
      expectColor(await render({ instances, camera: from(1), samples: 1 }), 1);
      expectColor(await render({ instances, camera: from(-1), samples: 1 }), 0);
    },
  );

  test("which casts a shadow all the same", async () => {
    const instances = [FLOOR, place(SQUARE, face, chain(at([0, 0, 1], 5), turns[3]), changes)];
    expectColor(await render({ instances, camera: overhead(), lights: overFloor }), 0);
  });
});
