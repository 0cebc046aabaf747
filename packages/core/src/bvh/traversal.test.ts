import type { Instance, Matrix, Mesh, Vector } from "@rayfarm/scene/frame";
import { add, column, dot, length, normalize, scale, subtract } from "@rayfarm/scene/math";
import { beforeAll, expect, test } from "vitest";
import { bruteForce } from "../testing/brute-force.js";
import { at, lamp, matte, onFloor, pinhole, place } from "../testing/frames.js";
import { type Picture, useRenderer } from "../testing/pictures.js";
import { cube, facetedBall, meshOf, randomSource, SPHERE } from "../testing/shapes.js";

const render = useRenderer();
const random = randomSource(20);
const GREY = matte(0.5);
const EYE: Vector = [0.3, -3, 0.4];
const LAMP: Vector = [1, -2, 2];
const VIEW = { camera: pinhole(EYE, [0, 0, 0], 0.4), width: 40, height: 40, samples: 1, passes: true };

const normalAt = (picture: Picture, i: number): Vector => [
  picture["normal.X"][i],
  picture["normal.Y"][i],
  picture["normal.Z"][i],
];

/** A pixel's ray depends on no object, so the normals of a sphere around the camera tell what it is. */
let directions: Vector[];
beforeAll(async () => {
  const picture = await render({ ...VIEW, instances: [place(SPHERE, GREY, at(EYE))] });
  directions = picture.R.map((_, index) => scale(normalAt(picture, index), -1));
});

function soup(count: number, corners: (index: number) => Vector[]): Mesh {
  return meshOf(Array.from({ length: count }, (_, index) => corners(index)).flat());
}

const around = (center: Vector, size: number) => [0, 1, 2].map(() => add(center, random.vector(size)));
const loose = (count: number, size: number) => soup(count, () => around(random.vector(), size));

function sliver(): Vector[] {
  const [a, b] = [random.vector(), random.vector()];
  return [a, b, add(b, random.vector(0.01))];
}

/** It shears, and every other one mirrors. */
function skewed(index: number, size: number): Matrix {
  const [rows, center] = [[0, 1, 2].map(() => random.vector(0.45)), random.vector()];
  const diagonal = (axis: number) => (axis === 0 && index % 2 === 0 ? -1 : 1);
  return rows.flatMap((row, axis) => [...row.map((x, k) => size * (k === axis ? diagonal(axis) : x)), center[axis]]);
}

function scattered(count: number, shape: Parameters<typeof place>[0], size: number, animated = false): Instance[] {
  return Array.from({ length: count }, (_, index) => place(shape, GREY, skewed(index, size), { animated }));
}

const one = (mesh: Mesh) => [place(mesh, GREY)];
const twin = around([0, 0, 0], 2);

const SCENES: Record<string, Instance[]> = {
  "one triangle": one(
    meshOf([
      [-1, 0, -1],
      [1, 0, -1],
      [0, 0.3, 1],
    ]),
  ),
  "a soup of five": one(loose(5, 1.5)),
  "a soup large enough to share between threads": one(loose(9000, 0.04)),
  "triangles of all sizes": one(soup(600, (index) => around(random.vector(), 0.8 / (1 + (index % 60))))),
  slivers: one(soup(1500, sliver)),
  "coincident triangles": one(soup(700, (index) => (index % 7 === 0 ? around(random.vector(), 0.3) : twin))),
  "degenerate triangles among others": one(
    soup(600, (index) => {
      const [a, b, c] = around(random.vector(), 0.3);
      return [a, index % 3 === 0 ? a : b, index % 2 === 0 ? a : c];
    }),
  ),
  "triangles that crowd toward a point, for a deep tree": one(
    soup(900, (index) => around([1, 1, 1], 2).map((corner) => scale(corner, Math.pow(0.97, index)))),
  ),
  "mirrored and sheared copies": scattered(30, cube(), 0.15),
  "mirrored and sheared instances": scattered(30, loose(30, 0.7), 0.25, true),
  ellipsoids: scattered(100, SPHERE, 0.12),
  "all kinds at once": [
    ...one(loose(200, 0.15)),
    ...scattered(10, facetedBall(13), 0.2),
    ...scattered(10, SPHERE, 0.15),
    ...scattered(10, cube(), 0.1, true),
    ...scattered(10, SPHERE, 0.15, true),
  ],
};

test.each(Object.entries(SCENES))("hits and shadows agree with brute force: %s", async (_, unnumbered) => {
  const instances = unnumbered.map((instance, index) => ({ ...instance, id: index + 1 }));
  const picture = await render({ ...VIEW, instances, lights: [lamp(LAMP, 10)] });
  const cast = bruteForce(instances);
  const forward = scale(column(VIEW.camera.transform, 2), -1);

  const agrees = (pixel: number, direction: Vector): boolean => {
    const hit = cast(EYE, direction);
    if (picture["id.V"][pixel] !== (hit?.id ?? 0)) return false;
    if (hit === undefined) return true;
    const point = add(EYE, scale(direction, hit.distance));
    const sight = subtract(LAMP, point);
    const blocked = (cast(add(point, scale(hit.normal, 1e-9)), sight)?.distance ?? 1) < 1;
    const radiance = blocked ? 0 : onFloor((10 * Math.max(0, dot(hit.normal, normalize(sight)))) / dot(sight, sight));
    return (
      Math.abs(picture["depth.Z"][pixel] - hit.distance * dot(direction, forward)) < 1e-3 &&
      length(subtract(normalAt(picture, pixel), hit.normal)) < 0.011 &&
      Math.abs(picture.R[pixel] - radiance) < 3e-3
    );
  };
  // Within rounding of an edge, either answer is right.
  const nudges = [[0, 0, 0] as const, ...Array.from({ length: 16 }, () => random.vector(1e-5))];
  const wrong = [...directions.keys()].filter((i) => !nudges.some((nudge) => agrees(i, add(directions[i], nudge))));
  expect(wrong).toEqual([]);
  expect(picture.R.filter((value) => value > 0).length).toBeGreaterThan(50);
});
