import type { Camera, Matrix, Vector } from "@rayfarm/scene/frame";
import { add, IDENTITY, rotation, scale, transformPoint, translation } from "@rayfarm/scene/math";
import { describe, expect, test } from "vitest";
import { chain, evenSky, lamp, matte, pinhole, place, sun } from "../testing/frames.js";
import { useRenderer } from "../testing/pictures.js";
import { cube, facetedBall, pointsOf, smoothBall } from "../testing/shapes.js";

const render = useRenderer();
const SKEWED = chain(translation([3, -7, 11]), rotation([0.6, 0, 0.8], 33), [-1, 0.3, 0, 0, 0, 2, 0, 0, 0, 0, 0.7, 0]);

/** The walls are black, so any light is the sky's. */
async function leaks(instance: ReturnType<typeof place>, camera: Camera, samples: number): Promise<boolean> {
  const picture = await render({ instances: [instance], camera, environment: evenSky(1), samples });
  return picture.R.some((value) => value > 0);
}

describe.each([
  ["in the world's space", false],
  ["as an instance", true],
])("no ray leaves a closed mesh %s", (_, animated) => {
  test.each([
    ["as it is", IDENTITY],
    ["skewed", SKEWED],
  ])("through its vertices and edges, %s", async (_, transform: Matrix) => {
    const mesh = facetedBall(3);
    const points = pointsOf(mesh);
    const corner = (index: number) => points[mesh.indices[index]];
    const midpoints = [...mesh.indices.keys()]
      .filter((i) => i % 3 > 0)
      .map((i) => scale(add(corner(i), corner(i - 1)), 0.5));
    const [instance, eye] = [
      place(mesh, matte(0), transform, { animated }),
      transformPoint(transform, [0.1, 0.2, -0.3]),
    ];
    const leaky = [];
    // Each bundle of rays is a few roundings wide.
    for (const target of [...points, ...midpoints.filter((_, i) => i % 3 === 0)]) {
      if (await leaks(instance, pinhole(eye, transformPoint(transform, target), 1e-6), 8)) leaky.push(target);
    }
    expect(leaky).toEqual([]);
  });

  test("along an axis, in the planes of its edges, with 0 or -0 in the direction", async () => {
    const instance = place(cube(8), matte(0), IDENTITY, { animated });
    const leaky = [];
    for (const zero of [0, -0]) {
      for (let way = 0; way < 6; way++) {
        for (const start of [
          [0, 0, 0],
          [0.75, -0.75, 0.5],
          [0.3, 0.25, 0.3],
        ] satisfies Vector[]) {
          const back = (axis: number) => (axis === way >> 1 ? 1 - 2 * (way % 2) : zero);
          const transform = start.flatMap((offset, axis) => [0, 0, back(axis), offset]);
          const camera = { type: "orthographic", halfHeight: 0, transform } as const;
          if (await leaks(instance, camera, 1)) leaky.push({ zero, way, start });
        }
      }
    }
    expect(leaky).toEqual([]);
  });

  test.each([
    ["flat", facetedBall(6)],
    ["smooth", smoothBall(2)],
  ])("after any bounce, nor does light come in: %s", async (_, mesh) => {
    const center = transformPoint(SKEWED, [0, 0, 0]);
    const picture = await render({
      instances: [place(mesh, matte(1), SKEWED, { animated })],
      camera: pinhole(center, add(center, [1, 0, 0]), 2),
      environment: evenSky(1),
      lights: [sun([1, 2, 3], 1), lamp(add(center, [0, 0, 3]), 1)],
      maxBounces: 6,
      samples: 128,
    });
    expect(Math.max(...picture.R)).toBe(0);
  });
});
