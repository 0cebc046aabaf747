import fc from "fast-check";
import { expect, test } from "vitest";
import { SceneError } from "./error.js";
import { formatFrames, parseFrames, parseSize } from "./settings.js";

test.each([
  ["7", [7]],
  ["1-7x3", [1, 4, 7]],
  ["3,5-7", [3, 5, 6, 7]],
  [" 5 - 6, 0001 ,5", [1, 5, 6]],
  ["0-4X2", [0, 2, 4]],
])("%s lists %j", (list, frames) => expect(parseFrames(list)).toEqual(frames));

test.each([
  ["1-10:5", /ambiguous.*1-10x5/],
  ["10-1", /Write 1-10/],
  ["1-5x0", /step of 0/],
  ["1 2", /should look like/],
  ["", /should look like/],
  ["1-999999", /999,999 frames is over the limit of 100,000/],
  ["1-99999999999999999999", /over the limit/],
])("%j is refused", (list, message) => expect(() => parseFrames(list)).toThrow(message));

test("a formatted list reads back", () => {
  expect(formatFrames([1, 2, 3, 7, 10, 12, 14])).toBe("1-3,7,10-14x2");
  const frames = fc.uniqueArray(fc.nat(30), { minLength: 1 }).map((list) => list.sort((a, b) => a - b));
  fc.assert(
    fc.property(frames, (list) => parseFrames(formatFrames(list)).join() === list.join()),
    { seed: 1 },
  );
});

test("any text gives frames or a SceneError", () => {
  for (const list of fc.sample(fc.stringMatching(/^[-\d,x: .]{0,12}$/), { seed: 1, numRuns: 300 })) {
    try {
      expect(parseFrames(list).every(Number.isInteger)).toBe(true);
    } catch (error) {
      expect(error).toBeInstanceOf(SceneError);
    }
  }
});

test("sizes are read as people type them", () => {
  for (const size of ["1920x1080", "1920X1080", " 1920 × 1080"])
    expect(parseSize(size)).toEqual({ width: 1920, height: 1080 });
  expect(() => parseSize("1920")).toThrow(/such as 1920x1080/);
});
