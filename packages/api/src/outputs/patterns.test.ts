import { expect, test } from "vitest";
import { expand, nameOf, parsePattern } from "./patterns.js";

test.each([
  ["out/####.png", "out/0012.png"],
  ["{name}/{name}-##.exr", "$& ##/$& ##-12.exr"],
  ["C#/take #2.png", "C#/take #2.png"],
])("%s becomes %s", (pattern, path) => {
  expect(expand(parsePattern(pattern), "$& ##", 12)).toBe(path);
});

test.each([
  ["models/chair.v2.GLB", "chair.v2"],
  ["C:\\models\\é.obj", "é"],
  ["shot.blend", "shot"],
  ["shot.blend.json", "shot"],
  ["Shot 1.5", "Shot 1.5"],
  ["../../up", "up"],
  ["..", "_"],
  ["...glb", "_"],
  ["a/", "_"],
])("the name of %s is %s", (input, name) => {
  expect(nameOf(input)).toBe(name);
});
