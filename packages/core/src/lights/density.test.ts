/** Each light's samples, and the tree's choice among lights, follow the density that MIS is told. */
import { type Float, float, int, type Vec3, vec3 } from "@rayfarm/jit";
import type { Matrix, Vector } from "@rayfarm/scene/frame";
import {
  add,
  cross,
  dot,
  invert,
  normalize,
  rotation,
  scale,
  scaling,
  subtract,
  transformPoint,
} from "@rayfarm/scene/math";
import { describe, expect, test } from "vitest";
import { Part } from "../geometry/layout.js";
import { Globals } from "../globals.js";
import { GLOBALS_ADDRESS } from "../runtime/heap.js";
import { assertFollowsDensity } from "../testing/chi-square.js";
import { at, chain, colorOf, type FrameParts, glowing, lamp, place, sun } from "../testing/frames.js";
import { areaLight, sphereLight } from "../testing/lights.js";
import { mapSky } from "../testing/images.js";
import { meshOf, randomSource, SPHERE } from "../testing/shapes.js";
import { receiver, stageLights } from "../testing/staged-lights.js";

/** Stages a frame's one group of lights. `lightOf` gives the address of an instance's first light. */
async function load(parts: FrameParts) {
  const { heap, scene } = await stageLights(parts);
  const lightOf = (index: number) =>
    int(Part.read(heap, Globals.read(heap, GLOBALS_ADDRESS, "parts") + (index + 2) * Part.size, "light")).spread();
  const check = (pdf: (direction: Vec3) => Float, transmits = false) => {
    const sample = (u: Vec3) => {
      const { direction, weight } = scene.lightGroups[0].sample(receiver(transmits), u);
      return { direction, counted: weight.sum().gt(0) };
    };
    assertFollowsDensity({ sample, pdf }, heap.memory);
  };
  const nearPdf = (index: number, position: Vec3, normal: Vec3, transmits = false) =>
    scene.nearLights?.pdf(lightOf(index), receiver(transmits), { position, normal }) ?? float(0);
  return { scene, check, nearPdf };
}

/** Where a direction from the origin meets the unit sphere's image, and whether it does. */
function onEllipsoid(toLocal: Matrix, direction: Vec3) {
  const origin = vec3(transformPoint(toLocal, [0, 0, 0]));
  const [x, y, z] = [0, 4, 8].map((row) => vec3(toLocal[row], toLocal[row + 1], toLocal[row + 2]).dot(direction));
  const [a, b] = [vec3(x, y, z).lengthSquared(), origin.dot(vec3(x, y, z))];
  const root = a.sub(origin.cross(vec3(x, y, z)).lengthSquared()).sqrt();
  const distance = b.neg().sub(root).gt(0).select(b.neg().sub(root), root.sub(b)).div(a);
  return { position: direction.mul(distance), met: distance.gt(0) };
}

function onTriangle([a, b, c]: Vector[], direction: Vec3) {
  const normal = vec3(normalize(cross(subtract(b, a), subtract(c, a))));
  const distance = normal.dot(vec3(a)).div(normal.dot(direction));
  const [x, y, z] = [cross(a, b), cross(b, c), cross(c, a)].map((side) => vec3(side).dot(direction).gt(0));
  return { position: direction.mul(distance), normal, met: distance.gt(0).and(x.xor(y).or(y.xor(z)).not()) };
}

test.each([
  ["a sphere", at([1, 2, 3], 2)],
  ["a small sphere", at([3, 0, 4], 0.05)],
  ["a mirrored ellipsoid", chain(at([1, 0, 3]), rotation([0.6, 0.8, 0], 40), scaling([-3, 0.4, 1]))],
  ["an ellipsoid from inside", chain(at([0.5, 0, 0.2]), scaling([2, 3, 1]))],
])("%s", async (_, transform) => {
  const { check, nearPdf } = await load({ instances: [place(SPHERE, glowing(2), transform)] });
  check((direction) => {
    const { position, met } = onEllipsoid(invert(transform), direction);
    return met.select(nearPdf(0, position, direction), 0);
  });
});

test.each([
  [1, false],
  [3, false],
  [22, false],
  [22, true],
])("%d triangles of unequal power, chosen by the tree (from both sides: %s)", async (count, transmits) => {
  const random = randomSource(count + 1000);
  const triangles = Array.from({ length: count }, () => {
    const center = add(scale(normalize(random.vector()), 3), [0, 0, 1]);
    return [0, 1, 2].map(() => add(center, random.vector(1.2)));
  });
  const instances = triangles.map((corners, index) => place(meshOf(corners), glowing(2 + (index % 4))));
  const { check, nearPdf } = await load({ instances });
  const density = (factor: number) => (direction: Vec3) =>
    triangles
      .reduce((sum, corners, index) => {
        const { position, normal, met } = onTriangle(corners, direction);
        return sum.add(met.select(nearPdf(index, position, normal, transmits), 0));
      }, float(0))
      .mul(factor);
  check(density(1), transmits);
  if (count === 1) expect(() => check(density(1.03))).toThrow("integrates");
});

test.each([
  [
    "overhead",
    [
      [-3, -2, 0.5],
      [4, -1, 1],
      [0, 5, 0.4],
    ],
  ],
  [
    "off to one side",
    [
      [1, -2, 0.1],
      [1.5, 3, 0.2],
      [0.5, 0, 4],
    ],
  ],
] as [string, Vector[]][])("a near triangle %s fills its solid angle evenly", async (_, corners) => {
  const { check } = await load({ instances: [place(meshOf(corners), glowing(2))] });
  const [a, b, c] = corners.map(normalize);
  const angleAt = (p: Vector, q: Vector, r: Vector) => Math.acos(dot(normalize(cross(p, q)), normalize(cross(p, r))));
  const solidAngle = angleAt(a, b, c) + angleAt(b, c, a) + angleAt(c, a, b) - Math.PI;
  check((direction) => onTriangle(corners, direction).met.select(1 / solidAngle, 0));
});

test("a ball light fills its cone evenly", async () => {
  const { check } = await load({ lights: [lamp([3, 0, 4], 1, { radius: 3 })] });
  check((direction) =>
    direction
      .dot(vec3(0.6, 0, 0.8))
      .gt(0.8)
      .select(1 / (2 * Math.PI * 0.2), 0),
  );
});

test.each([
  ["a sun", [0.01]],
  ["three suns that overlap", [0.3, 0.2, 0.9]],
])("%s", async (_, sines) => {
  // Each has radiance 1, so scaling that by its density gives the density.
  const lights = sines.map((sine, index) => sun([1, 2, 3 - index], Math.PI * sine * sine, sine));
  const { scene, check } = await load({ lights });
  check((direction) => scene.distantLights?.seen({ receiver: receiver(), direction }, (pdf) => pdf).x ?? float(0));
});

test.each([
  ["one pixel", mapSky(1, 1, () => [1, 1, 1])],
  ["stripes, turned", mapSky(13, 7, (x, y) => [1 + (x % 3), 1 + y, 1], rotation([0.6, 0, 0.8], 70))],
  ["a sun", mapSky(128, 64, (x, y) => colorOf(x === 90 && y === 20 ? 1e5 : 1), rotation([0, 1, 0], 200))],
])("an environment map of %s", async (_, environment) => {
  const { scene, check } = await load({ environment });
  check((direction) => scene.sky.seen(direction).pdf);
});

describe("lights that rays pass through follow the density that a crossing reports", () => {
  const tilted = { direction: normalize([0.6, 0, -0.8]), up: [0, 1, 0] } as const;
  test.each([
    ["a near rectangle, by solid angle", areaLight([0.3, 0.2, 1], [3, 1])],
    ["a tilted rectangle off to one side", areaLight([-2, 3, 1.5], [2, 3], tilted)],
    ["a rectangle that nearly fills the sky", areaLight([1, 0, 0.1], [9, 12])],
    ["a far rectangle, by area", areaLight([1, 1, 6], [1, 2])],
    ["an ellipse", areaLight([0.5, 0, 2], [3, 1], { shape: "ellipse" })],
    ["a beam that lies on its light", areaLight([0.2, 0, 2], [3, 3], { shape: "ellipse", spread: 40 })],
    ["a sphere", sphereLight([1, 2, 3], 2)],
    ["a sphere from inside", sphereLight([0.2, 0, 0.3], 2)],
    ["a disk that faces the point", sphereLight([1, 0, 2], 1.5, { softFalloff: true })],
  ])("%s", async (_, light) => {
    const { scene, check } = await load({ lights: [light] });
    check((direction) => {
      const crossed = (weigh: (pdf: Float) => Float) =>
        scene.crossableLights!.crossed(
          { receiver: receiver(), direction },
          [float(0), float(1e9)],
          float(1),
          (_, pdf) => vec3(weigh(pdf)),
        ).x;
      return direction.z.gt(0).select(
        crossed((pdf) => pdf)
          .div(crossed(() => float(1)))
          .max(0),
        0,
      );
    });
  });
});
