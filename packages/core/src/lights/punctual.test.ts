import { fileURLToPath } from "node:url";
import { localSource, openScene, type Vector } from "@rayfarm/scene";
import { dot, normalize } from "@rayfarm/scene/math";
import { describe, test } from "vitest";
import { at, FLOOR, lamp, matte, MIRROR, onFloor, place, probe, probeFloor, sun } from "../testing/frames.js";
import { expectColor, useRenderer } from "../testing/pictures.js";
import { randomSource, SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const shade = place(SQUARE, matte(0.5), at([0, 0, 1]));

test("the top of the sphere in examples/lights.yaml has the radiance worked out by hand", async () => {
  const scene = await openScene(
    localSource(fileURLToPath(new URL("../../../../examples/lights.yaml", import.meta.url))),
  );
  const { instances, lights, environment } = await scene.frame(1);
  const picture = await render({ instances, lights, environment, camera: probe([0, 10, 7], [0, 0, 4]) });
  expectColor(picture, [0.1959, 0.1145, 0.1201], { slack: 5e-4 });
});

describe("directional lights", () => {
  test("intensity is irradiance, times the cosine", async () => {
    expectColor(await render({ instances: [FLOOR], lights: [sun([0, 0, 1], 1)] }), onFloor(1));
    expectColor(await render({ instances: [FLOOR], lights: [sun([3, 0, 4], 2)] }), onFloor(1.6));
    expectColor(await render({ instances: [FLOOR], lights: [sun([3, 0, -4], 2)] }), 0);
  });

  test("the shadow switch", async () => {
    expectColor(await render({ instances: [FLOOR, shade], lights: [sun([0, 0, 1], 1)] }), 0);
    expectColor(await render({ instances: [FLOOR, shade], lights: [sun([0, 0, 1], 1, 0, false)] }), onFloor(1));
  });

  test.each([0.001, 0.1, 0.7])("a sun of sine %d gives as much as a point-like one", async (sine) => {
    expectColor(await render({ instances: [FLOOR], lights: [sun([3, 0, 4], 2, sine)] }), onFloor(1.6));
    const unshadowed = [sun([3, 0, 4], 2, sine, false)];
    expectColor(await render({ instances: [FLOOR, shade], lights: unshadowed }), onFloor(1.6));
  });

  test("an edge across a sun's middle takes half its light", async () => {
    const scene = { instances: [FLOOR, shade], lights: [sun([0, 0, 1], 1, 0.3)], samples: 256 };
    expectColor(await render({ ...scene, camera: probeFloor(1, 0) }), onFloor(0.5));
  });

  test("several add up", async () => {
    const lights = [1, 2, 3, 4, 5, 6].map((n) => sun([3, 0, n % 3 === 0 ? -4 : 4], n, n % 2 === 0 ? 0.4 : 0));
    expectColor(await render({ instances: [FLOOR], lights: [...lights, sun([0, 0, 1], 0)] }), onFloor(12 * 0.8));
  });
});

describe("point lights", () => {
  test("the shadow switch, and nothing beyond the light casts a shadow", async () => {
    const lit = (height: number, shadows: boolean) =>
      render({ instances: [FLOOR, shade], lights: [lamp([0, 0, height], 1, { shadows })] });
    expectColor(await lit(2, true), 0);
    expectColor(await lit(2, false), onFloor(1 / 4));
    expectColor(await lit(0.999, true), onFloor(1 / 0.998));
    expectColor(await lit(1, true), onFloor(1));
  });

  test.each([
    ["inverse-square", 1 / 25],
    ["inverse", 1 / 5],
    ["none", 1],
  ] as const)("falloff %s", async (falloff, share) => {
    expectColor(await render({ instances: [FLOOR], lights: [lamp([3, 0, 4], 1, { falloff })] }), onFloor(0.8 * share));
  });

  test("a spot has glTF's falloff", async () => {
    const lit = (x: number, cosInner: number, cosOuter: number) => {
      const lights = [lamp([0, 0, 4], 1, { cone: { direction: [0, 0, -1], cosInner, cosOuter } })];
      return render({ instances: [FLOOR], lights, camera: probeFloor(x) });
    };
    expectColor(await lit(0, 0.9, 0.7), onFloor(1 / 16));
    expectColor(await lit(3, 0.9, 0.7), onFloor((0.25 * 0.8) / 25));
    expectColor(await lit(5, 0.9, 0.7), 0);
    expectColor(await lit(3, 0.79, 0.79), onFloor(0.8 / 25));
    expectColor(await lit(3, 0.81, 0.81), 0);
  });

  test.each([1e-4, 0.5, 3.9])("a ball of radius %d gives as much as a point", async (radius) => {
    expectColor(await render({ instances: [FLOOR], lights: [lamp([3, 0, 4], 1, { radius })] }), onFloor(0.8 / 25));
  });

  test("an edge across a ball's middle takes half its light", async () => {
    const scene = { instances: [FLOOR, shade], lights: [lamp([1, 0, 4], 1, { radius: 1 })], samples: 256 };
    expectColor(await render({ ...scene, camera: probeFloor(1, 0) }), onFloor(0.5 / 16));
  });

  test("a ball shows in a mirror, and not to the camera", async () => {
    const scene = { instances: [place(SQUARE, MIRROR)], lights: [lamp([0, 0, 4], 1, { radius: 2 })] };
    expectColor(await render(scene), 1 / (4 * Math.PI));
    expectColor(await render({ ...scene, camera: probe([0, 0, 1], [0, 0, 4]) }), 0);
  });

  test("a marker shows to the camera alone, and other objects hide it", async () => {
    const lights = [lamp([0, 0, 4], [2, 3, 4], { marker: 0.5 })];
    const instances = [FLOOR, place(SPHERE, matte(0.5), at([5, 0, 4])), place(SQUARE, MIRROR, at([0, 0, 8]))];
    const seen = (from: Vector, to: Vector) => render({ instances, lights, camera: probe(from, to) });
    expectColor(await seen([-9, 0.49, 4], [0, 0.49, 4]), [2, 3, 4]);
    expectColor(await seen([0, -9, 4.51], [0, 0, 4.51]), 0);
    expectColor(await seen([9, 0, 4], [0, 0, 4]), 0);
    expectColor(await seen([0, 0, 6], [0, 0, 8]), 0);
    expectColor(await seen([0, 0, 1], [0, 0, 0]), [onFloor(2 / 16), onFloor(3 / 16), onFloor(4 / 16)]);
  });

  test.each([2, 5, 2000])("%d of them, some below the horizon, add up", async (count) => {
    const random = randomSource(count);
    const points = Array.from({ length: count }, (_, i): Vector => (i === 0 ? [1, 1, 3] : random.vector(8)));
    const lights = points.map((point, i) => lamp(point, 1 + (i % 7)));
    const cosineOverSquare = (point: Vector) => Math.max(0, dot(normalize(point), [0, 0, 1])) / dot(point, point);
    const irradiance = points.reduce((sum, point, i) => sum + (1 + (i % 7)) * cosineOverSquare(point), 0);
    expectColor(await render({ instances: [FLOOR], lights, samples: 256 }), onFloor(irradiance));
  });

  test("lights in one place, and black ones, add up", async () => {
    const lights = Array.from({ length: 40 }, (_, i) => lamp([0, 0, 2], i % 2));
    expectColor(await render({ instances: [FLOOR], lights }), onFloor(20 / 4));
  });
});
