import { nodeCase, numbers, vectors } from "../node-case.js";
import { everyMode } from "./choices.js";

const any = numbers(-3, 3);
const vector = vectors(-2, 2);

/** Where operations have no result, change their rule, or must be exact. */
const EDGES = {
  value: [0, -2, -2, 1, 0.5, 2, -2.5, 0],
  value001: [0, 3, 0.5, 0.1, 0.5, -3, 0, -1],
  value002: [0, 1, -1, 0.1, 0, 5, 2, 0.5],
};

const rotated = (values: number[]) => values.map((_, index) => [0, 1, 2].map((axis) => values[(index + 3 * axis) % 8]));
const zeroFirst = (random: () => number) => [[0, 0, 0], [1, 0, -2], ...vector(random).slice(2)];

const NEW_IN_5 = ["power", "sign", "round"];

const range = { fromMin: [0, 1, -1, 2, 0.5, 0, -2, 1], fromMax: [1, -1, 2, 2, 1.5, 3, 2, 0], toMin: any, toMax: any };
const steps = [4, 1, 3, 2, 0, 2.5, -1, 7];

const tiling = { vector, sides: [3, 4, 5, 6, 8, 1, 3, 12], roundness: [0, 0.3, 0.6, 1, 0.9, 0, 1.5, 0.5] };
/** Around a polygon of 3.6 sides: in its last segment, and on both sides of it. */
const nearLastSegment = [0.05, 0.5, 4.5, 5.1, 5.3, 5.7, 5.9, 6.2].map((angle, index) =>
  [Math.cos(angle), Math.sin(angle), 0].map((part) => part * (0.5 + index / 5)),
);

export const MATH_CASES = [
  nodeCase({ type: "value", value: -1.25 }, {}),
  ...everyMode("math", "operation").flatMap((node) => [
    nodeCase(node, { value: numbers(-1.5, 3), value001: any, value002: any }),
    nodeCase(node, EDGES, { label: "edges" }),
  ]),
  nodeCase({ type: "math", operation: "multiply", useClamp: true }, { value: any, value001: numbers(0, 1) }),
  ...everyMode("vector-math", "operation").map((node) =>
    nodeCase(
      node,
      {
        vector: (random) => zeroFirst(random).toReversed(),
        vector001: zeroFirst,
        vector002: vector,
        scale: numbers(0.3, 2),
      },
      NEW_IN_5.includes(String(node.operation)) ? { blender: 5 } : {},
    ),
  ),
  ...everyMode("map-range", "interpolationType", "clamp").flatMap((node) => [
    nodeCase(node, { value: numbers(-1.5, 2), ...range, steps }),
    nodeCase(
      { ...node, dataType: "float-vector" },
      {
        vector,
        fromMinFloat3: rotated(range.fromMin),
        fromMaxFloat3: rotated(range.fromMax),
        toMinFloat3: vector,
        toMaxFloat3: vector,
        stepsFloat3: rotated(steps),
      },
    ),
  ]),
  ...everyMode("clamp", "clampType").map((node) => nodeCase(node, { value: any, min: any, max: any })),
  ...everyMode("mix", "clampFactor").flatMap((node) => [
    nodeCase(node, { factorFloat: numbers(-1, 2), aFloat: any, bFloat: any }),
    ...["uniform", "non-uniform"].map((factorMode) =>
      nodeCase(
        { ...node, dataType: "vector", factorMode },
        { factorFloat: numbers(-1, 2), factorVector: vector, aVector: vector, bVector: vector },
      ),
    ),
  ]),
  nodeCase({ type: "separate-xyz" }, { vector }),
  nodeCase({ type: "combine-xyz" }, { x: any, y: any, z: any }),
  ...everyMode("mapping", "vectorType").map((node) =>
    nodeCase(node, { vector, location: vector, rotation: vectors(-7, 7), scale: zeroFirst }),
  ),
  nodeCase({ type: "mapping", rotation: [0, 0, 1] }, { vector }),
  ...everyMode("vector-rotate", "rotationType", "invert").map((node) =>
    nodeCase(node, { vector, center: vector, axis: zeroFirst, angle: any, rotation: vectors(-3, 3) }),
  ),
  nodeCase({ type: "normal", direction: [0.6, -0.3, 0.5] }, { normal: vector }),
  ...everyMode("radial-tiling", "normalize").flatMap((node) => [
    nodeCase(node, tiling, { blender: 5 }),
    nodeCase(node, { vector, sides: numbers(2.2, 7), roundness: numbers(0, 1) }, { blender: 5, label: "uneven" }),
    ...[0, 0.5, 1].map((roundness) =>
      nodeCase({ ...node, sides: 3.6, roundness }, { vector: nearLastSegment }, { blender: 5 }),
    ),
  ]),
];
