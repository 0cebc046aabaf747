import { expect, test } from "vitest";
import { expand, nameOf, outputNamesOf, parsePattern } from "./patterns.js";

test.each([
  ["out/####.png", "out/0012.png"],
  ["{name}/{name}-##.exr", "$& ##/$& ##-12.exr"],
  ["C#/take #2.png", "C#/take #2.png"],
])("%s becomes %s", (pattern, path) => {
  expect(expand(parsePattern(pattern), { name: "$& ##" }, 12)).toBe(path);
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

test.each([
  ["Dark Oak", "Dark Oak"],
  ["../../up", "_._.._up"],
  ["..", "__"],
  ["", "_"],
  ["C:\\red|blue?\n\u202e", "C__red_blue___"],
  ["nul", "_nul"],
  ["{name} ## $&", "{name} ## $&"],
  ["赤".repeat(99), "赤".repeat(33)],
  [undefined, "default"],
])("the variant %j is one step of a path", (variant, step) => {
  const names = outputNamesOf("shop/chair/scene.glb", { variant, view: "45,15" });
  expect(expand(parsePattern("{dir}/{variant}/{view}.JPG"), names, 1)).toBe(`chair/${step}/45,15.JPG`);
});
