import type { Mesh, Vector } from "@rayfarm/scene/frame";
import { add, translation } from "@rayfarm/scene/math";
import { expect, test } from "vitest";
import { graphOf } from "../nodes/testing/graphs.js";
import {
  at,
  evenSky,
  FLOOR,
  type FrameParts,
  glowing,
  lamp,
  matte,
  moving,
  onFloor,
  overhead,
} from "../testing/frames.js";
import { place, probe, sun, unlit } from "../testing/frames.js";
import { expectAlike, expectColor, integral, useRenderer } from "../testing/pictures.js";
import { cube, pointsOf, smoothBall, SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const onThreads = useRenderer({ threads: 3 });

type Warp = (point: Vector) => Vector;
const shifted =
  (by: Vector): Warp =>
  (point) =>
    add(point, by);

function deforming(mesh: Mesh, ...warps: Warp[]): Mesh {
  const motion = warps.map((warp) => ({ positions: Float32Array.from(pointsOf(mesh).flatMap(warp)) }));
  const [before, after] = [motion[(motion.length - 1) >> 1], motion[motion.length >> 1]];
  return { ...mesh, positions: before.positions.map((x, i) => (x + after.positions[i]) / 2), motion };
}

/** Its half-width goes from 0.2 to 1 and back to 0.6. */
const breathing = deforming(SQUARE, ...[0.2, 1, 0.6].map((size): Warp => ([x, y, z]) => [size * x, size * y, z]));
/** The share of the time for which that covers x = 0.8. */
const COVERED = 0.5 * 0.25 + 0.5 * 0.5;

test("a deforming mesh hides and shades a point for as long as it covers it", async () => {
  const instances = [place(breathing, unlit(1), at([-0.8, 0, 1])), FLOOR];
  expectColor(await render({ instances, camera: probe([0, 0, 5], [0, 0, 0]) }), COVERED, { slack: 2e-3 });
  expectColor(await render({ instances, lights: [sun([0, 0, 1], 1)] }), onFloor(1 - COVERED), { slack: 2e-3 });
});

test("a deforming emitter lights the floor as each of its poses does", async () => {
  const formFactor = (size: number) => {
    const reach = size / Math.hypot(size, 1);
    return (4 / Math.PI) * reach * Math.atan(reach);
  };
  const mean = (integral((t) => formFactor(0.2 + 0.8 * t)) + integral((t) => formFactor(1 - 0.4 * t))) / 2;
  expectColor(await render({ instances: [place(breathing, glowing(2), at([0, 0, 1])), FLOOR], samples: 256 }), mean);
});

const path: Vector[] = [
  [-1, 0, 0],
  [0, 1, 0.3],
  [1.5, 0, 0],
  [0, -1, 0],
  [0, 0, 0],
];

test("vertices that move alike give the picture of a transform that does, in a graph's coordinates too", async () => {
  const ball = smoothBall(5);
  const mesh = { ...ball, attributes: { generated: ball.positions.map((x) => x / 2 + 0.5) } };
  const out = { type: "bsdf-diffuse", color: "coords.generated" };
  const material = await graphOf({ coords: { type: "tex-coord" }, out });
  const still = [place(SPHERE, matte(0.5), at([2, 2, 0], 0.5)), place(SQUARE, matte(0.5), at([0, 0, -1.5], 9))];
  const stage: FrameParts = {
    camera: overhead(2.5),
    lights: [lamp([2, 0, 4], 30)],
    width: 16,
    height: 16,
    maxBounces: 1,
  };
  const deformed = { ...stage, instances: [...still, place(deforming(mesh, ...path.map(shifted)), material)] };
  const picture = await render(deformed);
  const rigid = place(mesh, material, undefined, moving(...path.map(translation)));
  const reference = await render({ ...stage, instances: [...still, rigid] });
  expectAlike(picture, reference);
  expect(Math.max(...picture.R.map((value, i) => Math.abs(value - reference.R[i])))).toBeLessThan(0.01);
  expect(await onThreads(deformed)).toEqual(picture);
});

test("no ray leaks out of a closed mesh that twists far from the origin", async () => {
  const twist =
    (turn: number): Warp =>
    ([x, y, z]) => [900 + x + turn * y * z, y - turn * x * z, z + 0.3 * turn];
  const instances = [place(deforming(cube(9), twist(-1), twist(0.2), twist(1)), unlit(0), at([-900, 0, 0]))];
  const camera = {
    type: "equirectangular",
    transform: at([0, 0, 0]),
    longitude: [-180, 180],
    latitude: [-90, 90],
  } as const;
  const { R } = await render({ instances, camera, environment: evenSky(1), width: 64, height: 32 });
  expect(Math.max(...R)).toBe(0);
});
