import type { Material, Matrix, Vector } from "@rayfarm/scene/frame";
import { cross, dot, normalize, rotation, scaling, transformPoint, translation } from "@rayfarm/scene/math";
import { describe, test } from "vitest";
import { pbrWith } from "../testing/flat-materials.js";
import { at, chain, FLOOR, glowing, matte, moving, onFloor, pinhole, place, probe, unlit } from "../testing/frames.js";
import { imageTexture } from "../testing/images.js";
import { expectColor, integral, useRenderer } from "../testing/pictures.js";
import { cube, meshOf, pointsOf, SPHERE, SQUARE } from "../testing/shapes.js";

/** Lambert's formula: what a square of radiance 1, wholly above the floor, gives the origin. */
function fromSquare(transform: Matrix): number {
  const corners = pointsOf(SQUARE).map((corner) => normalize(transformPoint(transform, corner)));
  const term = (a: Vector, b: Vector) => Math.acos(dot(a, b)) * normalize(cross(a, b))[2];
  return Math.abs(corners.reduce((sum, corner, i) => sum + term(corner, corners[(i + 1) % 4]), 0)) / 2;
}

const TILTED = chain(translation([0.5, 0.3, 2]), rotation([1, 0, 0], 30), scaling([1, 1.5, 1]));
const SHEARED = chain(translation([0, 1, 2]), [-1, 0.5, 0, 0, 0, 1, 0, 0, 0.3, 0, 2, 0]);

/** Of albedo 1/2 and radiance 1. */
const EMBER = pbrWith({ color: { value: [0.5, 0.5, 0.5] }, specular: { value: 0 }, emission: { value: [1, 1, 1] } });

describe.each(["both", "lights", "scattering"] as const)("by strategy %s", (strategy) => {
  const render = useRenderer({ strategy });
  const lit = (...lights: ReturnType<typeof place>[]) => render({ instances: [FLOOR, ...lights], samples: 1024 });

  test("triangles give Lambert's irradiance, from either face", async () => {
    expectColor(await lit(place(SQUARE, glowing(3), TILTED)), onFloor(3 * fromSquare(TILTED)));
    expectColor(await lit(place(SQUARE, glowing(3), SHEARED)), onFloor(3 * fromSquare(SHEARED)));
  });

  test("instances of a closed mesh shine with the faces that show", async () => {
    const [box, places] = [cube(6), [at([0, 0, 3]), chain(at([0, 0, 7]), scaling([1, -1, 1]))]];
    const picture = await lit(...places.map((where) => place(box, glowing(3), where, { animated: true })));
    expectColor(picture, onFloor(3 * fromSquare(at([0, 0, 2]))));
  });

  test("a sphere gives π sin² θ times the cosine, and an ellipsoid as much as its outline", async () => {
    expectColor(await lit(place(SPHERE, glowing(3), at([3, 0, 4], 2))), onFloor(3 * Math.PI * (4 / 25) * 0.8));
    // Semi-axes a, a and c at height h fill a cone with tan² θ = a² / (h² − c²).
    const flattened = chain(translation([0, 0, 3]), rotation([1, 0, 0], 90), scaling([2, 0.5, -2]));
    expectColor(await lit(place(SPHERE, glowing(3), flattened)), onFloor((3 * Math.PI * 4) / (4 + 9 - 0.25)));
    const around = chain(translation([0.5, 0, 0.2]), scaling([2, 3, 1]));
    expectColor(await lit(place(SPHERE, glowing(3), around)), onFloor(3 * Math.PI));
  });

  test("a glowing sphere does not light its own outside", async () => {
    const camera = pinhole([0, 1, 5], [0, 0, 0], 0.1);
    expectColor(await render({ instances: [place(SPHERE, EMBER)], camera }), 1);
  });

  test("inside a glowing sphere, what stands in the way casts its shadow", async () => {
    const instances = [place(SPHERE, EMBER), place(SPHERE, matte(0), at([0, 0, 0], 0.8))];
    const camera = pinhole([0, 0.3, 0.85], [0, 0.3, 1], 0.3);
    expectColor(await render({ instances, camera }), 1 + 0.5 * (1 - 0.8 * 0.8));
  });
});

describe("with both strategies", () => {
  const render = useRenderer();
  const lit = (...lights: ReturnType<typeof place>[]) => render({ instances: [FLOOR, ...lights], samples: 512 });

  test("a light that nearly touches, and a tiny far one", async () => {
    for (const where of [at([0, 0, 0.02], 5), at([0, 0, 10], 0.02)]) {
      expectColor(await lit(place(SQUARE, glowing(3), where)), onFloor(3 * fromSquare(where)));
    }
  });

  test("degenerate triangles and black ones add nothing", async () => {
    const flat = meshOf([...pointsOf(SQUARE), [0, 0, 0]], [0, 0, 0, 0, 1, 2, 0, 4, 2, 0, 2, 3, 1, 1, 3]);
    const lights = [place(flat, glowing(3), TILTED), place(SQUARE, glowing(0), at([9, 0, 1]))];
    expectColor(await lit(...lights), onFloor(3 * fromSquare(TILTED)));
  });

  test("a tiny far sphere", async () => {
    expectColor(await lit(place(SPHERE, glowing(1e6), at([30, 0, 40], 0.05))), onFloor(Math.PI * 0.8));
  });

  test("a texture shapes the light", async () => {
    const texture = imageTexture([[255, 0].map((byte) => [byte, byte, byte])]);
    const half = fromSquare(chain(TILTED, translation([-0.5, 0, 0]), scaling([0.5, 1, 1])));
    expectColor(
      await lit(place(SQUARE, { type: "emissive", color: { value: [3, 3, 3], texture } }, TILTED)),
      onFloor(3 * half),
    );
  });

  test("a light that is partly there gives that part", async () => {
    const ghost: Material = { ...EMBER, opacity: { alpha: { value: 0.25 } } };
    expectColor(await lit(place(SQUARE, ghost, TILTED)), onFloor(0.25 * fromSquare(TILTED)));
    // Its far side shows through its near side.
    expectColor(await lit(place(SPHERE, ghost, at([0, 0, 2]))), onFloor(((0.25 + 0.75 * 0.25) * Math.PI) / 4));
  });

  test("a light in motion gives its mean over the shutter", async () => {
    const path = (t: number): Vector => [4 * t - 1, 0, 2];
    const motion = moving(at(path(0)), at(path(1)));
    const ofSphere = (center: Vector) => (Math.PI * normalize(center)[2]) / dot(center, center);
    expectColor(
      await lit(place(SQUARE, glowing(3), undefined, motion)),
      onFloor(3 * integral((t) => fromSquare(at(path(t))))),
    );
    expectColor(
      await lit(place(SPHERE, glowing(3), undefined, motion)),
      onFloor(3 * integral((t) => ofSphere(path(t)))),
    );
  });

  test("an unlit surface shows its colour and lights nothing", async () => {
    const instances = [FLOOR, place(SQUARE, unlit(0.7), TILTED)];
    expectColor(await render({ instances }), 0);
    expectColor(await render({ instances, camera: probe([0, 0, 1], [0, 0, 2]) }), 0.7);
  });
});
