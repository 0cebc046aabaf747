import { expect, test } from "vitest";
import { encodeArrays } from "../binary/arrays.js";
import { curveBounds } from "../curves.js";
import type { Curves } from "../frame.js";
import { type FileSet, firstFrame, near, open, refusal } from "../testing/scenes.js";

const sceneOf = (object: object, arrays: Record<string, Float32Array | Uint32Array> = {}): FileSet => ({
  "scene.json": { objects: [{ type: "curves", ...object }] },
  "a.bin": encodeArrays(new Map(Object.entries(arrays))),
});
const shapeOf = async (files: FileSet) => (await firstFrame(files)).instances[0].parts[0].shape as Curves;

const strands = [
  [
    [0, 0, 0],
    [0, 1, 0, 0.5],
    [0, 2, 0],
  ],
];
const points = Float32Array.of(0, 0, 0, 1, 0, 1, 0, 1, 5, 0, 0, 1, 5, 1, 0, 1);
const starts = Uint32Array.of(0, 2, 4);

test("points without a radius take one from root to tip", async () => {
  const shape = await shapeOf(sceneOf({ strands, radius: [0.25, 0], colors: ["#ff0000"] }));
  expect([...shape.points]).toEqual([0, 0, 0, 0.25, 0, 1, 0, 0.5, 0, 2, 0, 0]);
  expect(shape).toMatchObject({
    form: "round",
    starts: Uint32Array.of(0, 3),
    colors: { values: Float32Array.of(1, 0, 0) },
  });
});

test("children fill their spread, and follow the seed", async () => {
  const lock = (seed: number) => shapeOf(sceneOf({ strands, children: { count: 2000, spread: [0.1, 0.5], seed } }));
  const shape = await lock(1);
  const widest = (point: number) => Math.max(...shape.points.filter((_, i) => i % 12 === 4 * point));
  expect(shape.starts).toHaveLength(2001);
  expect(widest(0)).toBeCloseTo(0.1, 1);
  expect(widest(2) / widest(0)).toBeCloseTo(5);
  expect((await lock(1)).points).toEqual(shape.points);
  expect((await lock(2)).points).not.toEqual(shape.points);
});

test("bounds hold a spline that swings past its points", async () => {
  const shape = await shapeOf(
    sceneOf({
      radius: 0,
      strands: [
        [
          [0, 0, 0],
          [0, 1, 0],
          [1, 1, 0],
          [1, 0, 0],
        ],
      ],
    }),
  );
  expect(curveBounds(shape).high).toEqual(near([7 / 6, 7 / 6, 0]));
});

test("a file has attributes on points and strands, and the same shape in every frame", async () => {
  const arrays = { points, starts, "strand/@age": Float32Array.of(1, 2), "point/colors": new Float32Array(12) };
  const keyframes = [
    { frame: 1, translate: [0, 0, 0] },
    { frame: 2, translate: [1, 0, 0] },
  ];
  const scene = await open(sceneOf({ file: "a.bin", keyframes }, arrays));
  const [first, second] = [(await scene.frame(1)).instances[0], (await scene.frame(2)).instances[0]];
  expect(first.parts[0].shape).toMatchObject({
    attributes: { age: { width: 1, perPoint: false } },
    colors: { width: 3 },
  });
  expect(second.parts[0].shape).toBe(first.parts[0].shape);
  expect(second.transform[3]).toBe(1);
});

test("a strand with a point that is nowhere is left out", async () => {
  const shape = await shapeOf(sceneOf({ file: "a.bin" }, { points: points.with(13, NaN), starts }));
  expect([...shape.points]).toEqual([...points.slice(0, 8), ...new Float32Array(8)]);
});

test.each([
  [{}, {}, /needs strands or a file/],
  [{ strands: [[[0, 0, 0]]] }, {}, /strands\[0\].*two points or more/],
  [
    {
      strands: [
        [
          [0, 0, 0],
          [0, 1],
        ],
      ],
    },
    {},
    /strands\[0\]\[1\].*\[x, y, z, radius\]/,
  ],
  [{ strands, uvs: [] }, {}, /uvs.*should have 1 items/],
  [{ strands, children: { count: 50_000_000 } }, {}, /150,000,000 points of strands is over the limit/],
  [{ file: "a.bin", radius: 1 }, {}, /radius.*cannot go with a file/],
  [{ file: "a.bin" }, { starts }, /needs "points"/],
  [{ file: "a.bin" }, { points, starts: Uint32Array.of(0, 3, 2, 4) }, /"starts".*rising from 0/],
  [{ file: "a.bin" }, { points, starts, "strand/uvs": points }, /"strand\/uvs" does not fit its 2 strands/],
  [{ type: "points", file: "a.bin" }, { points, starts }, /"starts" should be point\/ or strand\//],
])("%j is refused", async (object, arrays, message) => {
  expect(await refusal(firstFrame(sceneOf(object, arrays)))).toMatch(message);
});
