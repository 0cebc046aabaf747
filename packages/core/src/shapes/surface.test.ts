import type { Instance, Material, Matrix, Mesh, Vector } from "@rayfarm/scene/frame";
import { add, IDENTITY, rotation, scale, scaling, transformDirection } from "@rayfarm/scene/math";
import { describe, expect, test } from "vitest";
import { flatTexture, pbrWith } from "../testing/flat-materials.js";
import { at, chain, evenSky, FLOOR, glowing, lamp, matte, onFloor, overhead, pinhole } from "../testing/frames.js";
import { place, sun } from "../testing/frames.js";
import { average, expectAlike, expectColor, expectMean, useRenderer } from "../testing/pictures.js";
import { cube, facetedBall, meshOf, pointsOf, randomSource, smoothBall, SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const TURN = rotation([0.48, 0.6, 0.64], 50);

/** Sizes, and how many of its own sizes the scene lies from the origin. */
const PLACES = [
  [1e-6, 0],
  [1e-3, 0],
  [1e3, 0],
  [1e6, 0],
  [1, 1e7],
  [1e-3, 1e5],
];

describe("nothing shadows itself", () => {
  const shapes = [
    ["a mesh", place(cube(3), matte(0.5), TURN)],
    ["an instance", place(cube(3), matte(0.5), TURN, { animated: true })],
    ["an ellipsoid", place(SPHERE, matte(0.5), chain(TURN, scaling([1, 2, 1.5])))],
  ] as const;

  test.each(shapes)("%s that is convex has its albedo under an even sky, at any size and place", async (_, shape) => {
    for (const [size, away] of PLACES) {
      const center = scale([1, -2, 0.5], size * away);
      // The speck draws the tracer's origin away from the shape.
      const speck = place(SPHERE, matte(0.5), at(add(center, [0, -300 * size, 0]), size * 1e-3));
      const instances = [{ ...shape, transform: chain(at(center, size), shape.transform) }, speck];
      const camera = pinhole(add(center, [0, -40 * size, 0]), center, 0.015);
      const picture = await render({ instances, camera, environment: evenSky(1) });
      expect(average(picture.R), `size ${size}, ${away} away`).toBeCloseTo(0.5, 3);
    }
  });

  test.each([false, true])("a tilted floor under a low sun (as an instance: %s)", async (animated) => {
    for (const size of [1e-3, 1, 1e3]) {
      const instances = [
        place(cube(5), matte(0.5), chain(TURN, scaling([900 * size, 900 * size, size])), { animated }),
      ];
      const camera = pinhole(transformDirection(TURN, [0, 0, 500 * size]), [0, 0, 0], 1);
      const lights = [sun(transformDirection(TURN, [0.6, 0.8, 0.01]), 100)];
      const { R } = await render({ instances, camera, lights });
      expect(Math.min(...R) / onFloor(1)).toBeCloseTo(1, 2);
    }
  });
});

test("a scene gives the same picture at any size and place", async () => {
  const scene = (size: number, away: number) => {
    const point = (local: Vector) => scale(add(local, [away, -2 * away, away]), size);
    const instances: Instance[] = [
      FLOOR,
      place(cube(), matte(0.7), chain(at([-1, 0, 0.5], 0.5), rotation([0, 0, 1], 30))),
      place(smoothBall(4), matte(0.7), at([0, 1, 0.5], 0.5), { animated: true }),
      place(
        SPHERE,
        { type: "glass", color: { value: [1, 1, 1] }, ior: 1.5, roughness: { value: 0 } },
        at([1, 0, 0.5], 0.5),
      ),
      place(SQUARE, glowing(2), at([0, 0, 3])),
      place(SPHERE, glowing(2), at([3, 0, 2], 0.7)),
    ].map((instance) => ({ ...instance, transform: chain(at(point([0, 0, 0]), size), instance.transform) }));
    const lights = [lamp(point([-2, -2, 2]), 3 * size * size, { radius: 0.3 * size })];
    const camera = pinhole(point([0, -4, 3]), point([0, 0, 0.3]), 0.35);
    return render({ instances, lights, camera, width: 16, height: 16, maxBounces: 4 });
  };
  const reference = await scene(1, 0);
  for (const [size, away] of PLACES) expectAlike(await scene(size, away), reference);
});

describe("a normal map", () => {
  const mapped = (normal: Vector, changes = {}): Material => {
    const texture = flatTexture(scale(add(normal, [1, 1, 1]), 0.5));
    return pbrWith({
      color: { value: [0.5, 0.5, 0.5] },
      specular: { value: 0 },
      normalMap: { texture, scale: 1 },
      ...changes,
    });
  };
  const perVertex = (...values: number[]) => Float32Array.from([0, 1, 2, 3].flatMap(() => values));
  const withTangents: Mesh = { ...SQUARE, normals: perVertex(0, 0, 1), tangents: perVertex(1, 0, 0, 1) };
  const mirrors: Matrix[] = [IDENTITY, scaling([-1, 1, 1]), scaling([1, 1, -1]), scaling([-1, -1, -1]), TURN];

  describe.each([false, true])("as an instance: %s", (animated) => {
    test.each([
      ["derived", SQUARE],
      ["stored", withTangents],
    ])("tilts toward +u and the image's top with %s tangents, mirrored or not", async (_, mesh) => {
      for (const transform of mirrors) {
        const instances = [place(mesh, mapped([0.48, 0.36, 0.8]), transform, { animated })];
        const camera = pinhole(transformDirection(transform, [0, 0, 2]), [0, 0, 0], 0.1);
        const lights = [sun(transformDirection(transform, [2, -1, 2]), 3)];
        expectColor(await render({ instances, camera, lights }), onFloor(2 * 0.48 - 0.36 + 2 * 0.8));
      }
    });
  });

  test.each([
    ["matte", { color: { value: [1, 1, 1] } }],
    ["mirror", { color: { value: [1, 1, 1] }, metallic: { value: 1 }, roughness: { value: 0 } }],
  ])("leaves no black rim on a white %s ball", async (_, changes) => {
    const instances = [place(SPHERE, mapped([0.6, 0, 0.8], changes))];
    const view = { camera: overhead(), width: 24, height: 24, samples: 32 };
    const { R } = await render({ ...view, instances, environment: evenSky(1), maxBounces: 12 });
    expect(Math.min(...R)).toBeGreaterThan(0.85);
    expect(average(R)).toBeCloseTo(1, 2);
  });

  test("that holds no direction gives way to the mesh's normal", async () => {
    expectColor(
      await render({ instances: [place(SQUARE, mapped([0, 0, 0]))], lights: [sun([3, 0, 4], 1)] }),
      onFloor(0.8),
    );
  });
});

describe.each([false, true])("as an instance: %s", (animated) => {
  test("a mirrored solid keeps its inside", async () => {
    const volume = { absorption: [0.1, 0.5, 1] } as const;
    const tinted = pbrWith({ roughness: { value: 0 }, transmission: { value: 1 }, volume });
    // Head-on, a slab reflects R at each face, and light that crosses it keeps T.
    const through = (T: number, R = 0.04) => R + ((1 - R) * (1 - R) * T) / (1 - R * T);
    for (const transform of [IDENTITY, scaling([-1, 1, 1]), scaling([-1, -1, -1])]) {
      const instances = [place(cube(), tinted, transform, { animated })];
      const picture = await render({
        instances,
        camera: overhead(0.5),
        environment: evenSky(1),
        maxBounces: 8,
        samples: 256,
      });
      const [r, g, b] = volume.absorption.map((rate) => through(Math.exp(-2 * rate)));
      expectColor(picture, [r, g, b]);
    }
  });

  test("a coarse smooth mesh has no jagged shadow edge, mirrored or not", async () => {
    const view = { camera: overhead(0.6), lights: [sun([1, 0.3, 0.1], Math.PI)], width: 32, height: 32, samples: 4 };
    for (const transform of [TURN, chain(TURN, scaling([-1, -1, -1]))]) {
      const picture = await render({
        ...view,
        instances: [place(smoothBall(4), matte(0.5), transform, { animated })],
        passes: true,
      });
      const cosine = (i: number) =>
        (picture["normal.X"][i] + 0.3 * picture["normal.Y"][i] + 0.1 * picture["normal.Z"][i]) / Math.sqrt(1.1);
      const missing = picture.R.map((value, i) => Math.max(0, cosine(i)) - value / 0.5);
      expect(Math.max(...missing)).toBeLessThan(0.06);
    }
  });
});

describe("unusable geometry", () => {
  const view = { camera: overhead(0.9), lights: [sun([3, 0, 4], 1)], passes: true };

  test.each([0, 1e-30, 3e38, -1])("normals of length %d light a square as its face's would", async (size) => {
    const normals = Float32Array.from(pointsOf(SQUARE).flatMap(() => [0, 0, size]));
    expectColor(await render({ ...view, instances: [place({ ...SQUARE, normals }, matte(0.5))] }), onFloor(0.8));
  });

  test("random normals, tangents and UVs on degenerate triangles give no NaN, and no more light than came in", async () => {
    const random = randomSource(3);
    const ball = facetedBall(4);
    const count = ball.positions.length / 3;
    const odd = (width: number) =>
      Float32Array.from({ length: count * width }, () => [0, 0, 1, -1, 1e-40, 1e30][Math.floor(random.number() * 6)]);
    const indices = Uint32Array.from([...ball.indices, 0, 0, 0, 1, 1, 2, 0, 1, 0]);
    const material = pbrWith({
      roughness: { value: 0.3 },
      normalMap: { texture: flatTexture([0.9, 0.5, 0.6]), scale: 1 },
      anisotropy: { strength: 0.5, direction: [1, 0] },
    });
    const instances = [
      place({ ...ball, indices, normals: odd(3), tangents: odd(4) }, material, at([-0.5, 0, 0], 0.5)),
      place({ ...ball, indices, normals: odd(3), uv0: odd(2) }, material, at([0.5, 0, 0], 0.5), { animated: true }),
      place(meshOf([[0, 0, 0]], [0, 0, 0]), material),
      place(meshOf([], []), material),
    ];
    const { R } = await render({
      camera: overhead(),
      instances,
      environment: evenSky(1),
      maxBounces: 12,
      passes: true,
    });
    expectMean(R, 0.98, { slack: 0.025 });
  });
});
