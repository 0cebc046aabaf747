/** Lights that rays pass through: areas, and Blender's point and spot lights. */
import type { Light } from "@rayfarm/scene/frame";
import { describe, expect, test } from "vitest";
import {
  at,
  evenSky,
  FLOOR,
  lamp,
  matte,
  MIRROR,
  onFloor,
  place,
  probe,
  probeFloor,
  sun,
  unlit,
} from "../testing/frames.js";
import { areaLight, DOWNWARD, sphereLight } from "../testing/lights.js";
import { mapSky } from "../testing/images.js";
import { average, deviation, expectColor, integral, useRenderer } from "../testing/pictures.js";
import { SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const byScattering = useRenderer({ strategy: "scattering" });

const MIRROR_FLOOR = place(SQUARE, MIRROR, at([0, 0, 0], 50));
const onTheFloor = (...lights: Light[]) => ({ instances: [FLOOR], lights, samples: 256 });

/** At the origin, from a light that faces straight down, by the midpoint rule over its surface. */
function irradiance({ position: [x0, y0, z], size, shape, spread }: Light & { type: "area" }): number {
  const half = (spread * Math.PI) / 360;
  const grid = (tangent: number) =>
    spread === 180 ? 1 : Math.max(Math.tan(half) - tangent, 0) / (Math.tan(half) - half);
  const each = (u: number, v: number) => {
    if (shape === "ellipse" && Math.hypot(u - 0.5, v - 0.5) > 0.5) return 0;
    const across = Math.hypot(x0 + (u - 0.5) * size[0], y0 + (v - 0.5) * size[1]);
    return (grid(across / z) * z * z) / (across * across + z * z) ** 2;
  };
  return size[0] * size[1] * integral((u) => integral((v) => each(u, v), 500), 500);
}

describe.each(["rectangle", "ellipse"] as const)("an area light's %s", (shape) => {
  test.each([
    [180, 0.5, 1],
    [180, 3, 8],
    [120, 1, 1],
    [40, 0.1, 1],
    [40, 1.5, 2],
    [40, 0.3, 9],
  ])("with a spread of %d, at x = %d and z = %d", async (spread, x, z) => {
    const light = areaLight([x, 0.2, z], [3, 2], { shape, spread }) as Light & { type: "area" };
    expectColor(await render(onTheFloor(light)), onFloor(irradiance(light)), { slack: 2e-3 });
  });

  test.each([0, 0.02, 1])("with a spread of %d gives all its power straight across, with no noise", async (spread) => {
    const light = areaLight([0.5, 0, 3], [3, 2], { shape, spread });
    const picture = await render({ ...onTheFloor(light), samples: 1 });
    expectColor(picture, onFloor(Math.PI), { slack: 2e-3 });
    expect(deviation(picture.R)).toBeLessThan(1e-3);
    expectColor(await render({ ...onTheFloor(light), camera: probeFloor(3) }), 0);
  });
});

test("scattered rays alone find the same light, through several lights in a row", async () => {
  const lights = Array.from({ length: 11 }, (_, i) => areaLight([i / 4 - 1, 0, 1 + i / 8], [2, 3]));
  const expected = onFloor(lights.reduce((sum, light) => sum + irradiance(light as Light & { type: "area" }), 0));
  for (const way of [render, byScattering]) expectColor(await way(onTheFloor(...lights)), expected, { slack: 1e-3 });
});

describe("an area light", () => {
  const light = areaLight([0, 0, 2], [2, 2], { intensity: [3, 2, 1] });

  test("shines to one side, and casts no shadow", async () => {
    const upward = areaLight([0, 0, 2], [2, 2], { direction: [0, 0, 1] });
    expectColor(await render(onTheFloor(upward, lamp([0, 0, 4], 16))), onFloor(1));
  });

  test("shows its radiance in a mirror, unless something is in the way", async () => {
    expectColor(await render({ instances: [MIRROR_FLOOR], lights: [light] }), [3, 2, 1]);
    const screen = place(SQUARE, unlit(0), at([0, 0, 1]));
    expectColor(await render({ instances: [MIRROR_FLOOR, screen], lights: [light] }), 0);
  });

  test("is unseen by the camera unless it asks to be", async () => {
    const camera = probe([0, 0, 1], [0, 0, 2]);
    expectColor(await render({ camera, lights: [light] }), 0);
    expectColor(await render({ camera, lights: [{ ...light, visibleTo: ["camera"] }] }), [3, 2, 1]);
  });
});

describe("a sphere light", () => {
  test.each([0, 0.001, 1.5])("of radius %d lights a point as its centre would", async (radius) => {
    expectColor(await render(onTheFloor(sphereLight([3, 0, 4], radius))), onFloor(0.8 / 25));
  });

  test("surrounds a point inside it with its radiance", async () => {
    expectColor(await render(onTheFloor(sphereLight([1, 0, 0.5], 2))), onFloor(1 / 4));
  });

  test("with soft falloff gives 1 / (d² + r²)", async () => {
    expectColor(await render(onTheFloor(sphereLight([0, 0, 1], 2, { softFalloff: true }))), onFloor(1 / 5));
  });

  test.each([false, true])("shows in a mirror (soft falloff: %s)", async (softFalloff) => {
    const lights = [sphereLight([0.2, 0, 3], 0.5, { softFalloff })];
    expectColor(await render({ instances: [MIRROR_FLOOR], lights }), 4 / Math.PI);
  });

  test("fades by smoothstep across a stretched cone", async () => {
    const cone = { ...DOWNWARD, cosOuter: 0.7, cosInner: 0.9, scale: [2, 1] } as const;
    const t = (0.8 - 0.7) / 0.2;
    const picture = await render(onTheFloor(sphereLight([6, 0, 4], 0, { cone })));
    expectColor(picture, onFloor((t * t * (3 - 2 * t) * 4) / 52 ** 1.5));
    expectColor(await render(onTheFloor(sphereLight([0, 6, 4], 0, { cone }))), 0);
  });

  test("takes a falloff, smoothed close up", async () => {
    const light = sphereLight([0, 0, 2], 0, { falloff: "inverse", smooth: 1 });
    expectColor(await render(onTheFloor(light)), onFloor((1 / 2) * (4 / 5)));
  });
});

describe("a light's switches", () => {
  const light = areaLight([0, 0, 2], [4, 4]) as Light & { type: "area" };
  const lit = onFloor(irradiance(light));

  test("without shadows, none of a large light is blocked", async () => {
    const instances = [FLOOR, place(SQUARE, matte(0.5), at([0, 0, 1], 9))];
    expectColor(await render({ instances, lights: [{ ...light, shadows: false }], samples: 256 }), lit);
  });

  test("without shadows, it is not counted again through glass", async () => {
    const glass = { type: "glass", color: { value: [1, 1, 1] }, ior: 1.001, roughness: { value: 0 } } as const;
    const instances = [FLOOR, place(SPHERE, glass, at([0, 0, 1], 0.8))];
    const picture = await render({ instances, lights: [{ ...light, shadows: false }], samples: 256, maxBounces: 4 });
    expectColor(picture, lit, { slack: 0.01 });
  });

  test("without MIS it lights as much, and no mirror shows it", async () => {
    expectColor(await render(onTheFloor({ ...light, mis: false })), lit);
    expectColor(await render({ instances: [MIRROR_FLOOR], lights: [{ ...light, mis: false }] }), 0);
  });

  test.each([light, lamp([0, 0, 2], 1), sun([1, 0, 0.3], 1, 0.2)])("maxBounces limits a $type light", async (each) => {
    const wall = place(SQUARE, matte(0.5), [0, 0, 1, -1, 0, 1, 0, 0, -1, 0, 0, 1]);
    const frame = { instances: [FLOOR, wall], samples: 256 };
    const { R } = await render({ ...frame, lights: [each] });
    const limited = await render({ ...frame, lights: [{ ...each, maxBounces: 0 }], maxBounces: 3 });
    expectColor(limited, average(R), { slack: 2e-3 });
  });
});

describe("ray visibility", () => {
  const roughMetal = place(SQUARE, { ...MIRROR, fuzz: 0.5 }, at([0, 0, 0], 50));
  const map = mapSky(4, 2, (x) => [1 + x, 1 + x, 1 + x]);
  type Types = Light["visibleTo"];

  test.each([
    ["an area light", (visibleTo: Types) => ({ lights: [{ ...areaLight([0, 0, 2], [4, 4]), visibleTo }] })],
    ["a sun", (visibleTo: Types) => ({ lights: [{ ...sun([0, 0, 1], 1, 0.7), visibleTo }] })],
    ["a map", (visibleTo: Types) => ({ environment: { ...map, visibleTo } })],
  ])("%s lights only the lobes that it names", async (_, lit) => {
    for (const [floor, own, other] of [
      [FLOOR, "diffuse", "glossy"],
      [roughMetal, "glossy", "diffuse"],
    ] as const) {
      const seen = (visibleTo: Types) => render({ instances: [floor], samples: 256, ...lit(visibleTo) });
      expectColor(await seen([own]), average((await seen(undefined)).R));
      expectColor(await seen([other, "transmission"]), 0);
    }
  });

  test("the camera sees a backdrop, or black, while the sky lights the scene", async () => {
    const upward = probe([0, 0, 1], [0, 0, 2]);
    const environment = { ...evenSky(1), backdrop: { ...mapSky(1, 1, () => [1, 1, 1]), tint: [3, 2, 1] } } as const;
    expectColor(await render({ environment, camera: upward }), [3, 2, 1]);
    expectColor(await render({ environment, instances: [FLOOR] }), 0.5);
    expectColor(await render({ environment: { ...evenSky(1), visibleTo: ["diffuse"] }, camera: upward }), 0);
  });

  test("the camera sees a sun that asks to be seen", async () => {
    const lights = [{ ...sun([0, 0, 1], Math.PI, 0.5), visibleTo: ["camera"] } as const];
    expectColor(await render({ lights, camera: probe([0, 0, 1], [0, 0, 2]) }), 4);
  });
});

describe("a material patterns", () => {
  const texture = {
    type: "checker",
    even: [1, 0, 0],
    odd: [0, 0, 2],
    uvSet: 0,
    uvTransform: [2, 0, 0, 0, 2, 0],
  } as const;
  const material = { type: "emissive", color: { value: [1, 1, 1], texture } } as const;
  const cone = { ...DOWNWARD, cosOuter: 0.6, cosInner: 0.6, scale: [1, 1] } as const;

  test.each([
    ["an area light", areaLight([0, 0, 2], [4, 4], { spread: 0, material }), Math.PI],
    ["a spot light", sphereLight([0, 0, 2], 0, { cone, material }), 2 / 6 ** 1.5],
  ])("%s", async (_, light, expected) => {
    for (const [x, y] of [
      [1, 1],
      [-1, 1],
      [1, -1],
      [-1, -1],
    ]) {
      const picture = await render({ ...onTheFloor(light), camera: probeFloor(x, y), samples: 1 });
      expectColor(picture, x * y < 0 ? [onFloor(expected), 0, 0] : [0, 0, onFloor(2 * expected)]);
    }
  });

  test("what a mirror shows of one, and its card is not seen", async () => {
    const lights = [areaLight([1, -1, 2], [4, 4], { material })];
    expectColor(await render({ instances: [MIRROR_FLOOR], lights }), [1, 0, 0]);
    expectColor(await render({ camera: probe([0, 0, 1], [0, 0, 2]), lights }), 0);
  });
});
