import fc from "fast-check";
import { expect, test } from "vitest";
import * as math from "./index.js";

const between = (min: number, max: number) => fc.double({ min, max, noNaN: true });
function near(actual: number, expected: number) {
  expect(Math.abs(actual - expected)).toBeLessThanOrEqual(2e-15 * Math.max(1, Math.abs(expected)));
}

test.each([
  ["sin", -1e5, 1e5],
  ["cos", -1e5, 1e5],
  ["tan", -1.5, 1.5],
  ["acos", -1, 1],
  ["exp", -700, 700],
  ["log", 5e-324, 1e308],
  ["log2", 5e-324, 1e308],
] as const)("%s agrees with the platform's", (name, min, max) => {
  const ours = { ...math }[name];
  const agrees = (x: number) => near(ours(x), Math[name](x));
  fc.assert(fc.property(between(min, max), agrees), { seed: 1 });
  for (let i = 1; i < 300; i++) agrees(min + Math.min(max - min, 20) * (i / 300));
});

test("atan2 and pow agree with the platform's", () => {
  for (let i = 0; i < 300; i++) {
    near(math.atan2(Math.sin(i), Math.cos(i)), Math.atan2(Math.sin(i), Math.cos(i)));
    near(math.pow(i / 100, 2.4), Math.pow(i / 100, 2.4));
  }
});

test("right angles, powers of two and the ends of the ranges are exact", () => {
  expect([0, 90, 180, -90, 720].map(math.sinDegrees)).toEqual([0, 1, 0, -1, 0]);
  expect([-3, 0, 10, -Infinity, Infinity].map(math.exp2)).toEqual([0.125, 1, 1024, 0, Infinity]);
  expect([0, 1].map(math.linearToSrgb)).toEqual([0, 1]);
  expect([0, 1].map(math.srgbToLinear)).toEqual([0, 1]);
  expect(math.srgbToLinear(0.5)).toBeCloseTo(0.21404, 5);
});

test("a map and its inverse cancel", () => {
  const turn = math.rotation([0, 1, 0], 90);
  const map = math.multiply(math.translation([1, 2, 3]), math.multiply(turn, math.scaling([2, -1, 4])));
  expect(math.transformPoint(map, [1, 1, 0])).toEqual([1, 1, 1]);
  expect(math.determinant(map)).toBe(-8);
  math.multiply(math.invert(map), map).forEach((value, i) => near(value, math.IDENTITY[i]));
});
