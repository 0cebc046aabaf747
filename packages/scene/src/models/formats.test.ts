import { expect, test } from "vitest";
import { TRIANGLE } from "../testing/gltf.js";
import { binaryPly, binaryStl, plyHeader, TEXT_PLY, TEXT_STL } from "../testing/meshes.js";
import { areasOf, cornersOf, firstFrame, meshOf, near, open, pbrOf, png, refusal } from "../testing/scenes.js";

test.each([
  ["text.ply", TEXT_PLY],
  ["windows.PLY", `\ufeff${TEXT_PLY.replaceAll("\n", " \r\n")}`],
  ["pasted.ply", TEXT_PLY.replace("property float y", "property\u00a0float y")],
  ["little.ply", binaryPly("little")],
  ["big.ply", binaryPly("big", "\r\n")],
  [
    "extras.ply",
    `${plyHeader("ascii", "property list uchar float junk\n", "element edge 1\nproperty int a\n")}0 0 0 1 5\n1 0 0 0\n0 1 0 0\n3 0 1 2\n4`,
  ],
  ["strips.ply", TEXT_PLY.replace("face", "tristrips").replace("3 0 1 2", "4 0 1 2 -1")],
  ["text.stl", TEXT_STL],
  ["upper.STL", `\ufeff${TEXT_STL.toUpperCase().replaceAll("\n", "\r\n\t")}`],
  ["binary.stl", binaryStl("from CAD")],
  ["solid.stl", binaryStl("solid part")],
])("%s holds the triangle", async (file, contents) => {
  const frame = await firstFrame({ "s.json": { objects: [{ type: "model", file }] }, [file]: contents });
  expect(cornersOf(frame.instances[0]).flat()).toEqual(TRIANGLE);
});

test.each([
  ["m.stl", TEXT_STL, [0, 0.5, 0]],
  ["m.ply", TEXT_PLY.replace("by hand", "Created by Blender"), [0, 0.5, 0]],
  ["m.ply", TEXT_PLY, [0, 0, 0.5]],
])("a bare %s is stood upright by its maker's habit", async (file, contents, area) => {
  expect(areasOf((await firstFrame({ [file]: contents })).instances[0])).toEqual(near([area]));
});

test("PLY colours, on vertices or faces, are sRGB", async () => {
  const rgb = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
  for (const text of [
    `${plyHeader("ascii", rgb)}0 0 0 255 128 0\n1 0 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2`,
    `${plyHeader("ascii", "", rgb)}0 0 0\n1 0 0\n0 1 0\n3 0 1 2 255 128 0`,
  ]) {
    const frame = await firstFrame({ "m.ply": text });
    expect(Array.from(meshOf(frame).colors!.slice(0, 4))).toEqual(near([1, 0.215861, 0, 1]));
    expect(pbrOf(frame).color.value).toEqual([1, 1, 1]);
  }
});

test("a PLY's texture is mapped by its faces' coordinates", async () => {
  const header = plyHeader("ascii", "", "property list uchar float texcoord\n").replace("by hand", "TextureFile t.png");
  const frame = await firstFrame({
    "m.ply": `${header}0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 0.75`,
    "t.png": await png([1, 2, 3]),
  });
  expect([...meshOf(frame).uv0!]).toEqual([0, 1, 1, 1, 0, 0.25]);
  expect(pbrOf(frame).color.texture).toMatchObject({ type: "image", srgb: true });
});

test.each([
  ["m.ply", TEXT_PLY.replace("vertex 3", "vertex 4000000000"), "too small for the 4000000000 vertex items"],
  ["m.ply", TEXT_PLY.replace("3 0 1 2", "3 0 1 3"), "a face uses vertex 3, but there are 3"],
  ["m.ply", TEXT_PLY.replace("face 1", "face 0"), "point cloud"],
  ["m.ply", TEXT_PLY.replace("float y", "real y"), 'm.ply:6: "real" is not a PLY type'],
  ["m.ply", binaryPly("little").subarray(0, -1), "cut short"],
  ["m.stl", binaryStl("solid", 4e9), "cut short"],
  ["m.stl", binaryStl("solid").subarray(0, -9), "cut short"],
  ["m.stl", TEXT_STL.replace(/endfacet.*/s, ""), "cut short"],
  ["m.stl", TEXT_STL.replace("vertex 0 1 0\n", ""), "m.stl:6: a facet should have three vertices"],
])("a bad %s is refused (%#)", async (file, contents, message) => {
  expect(await refusal(open({ [file]: contents }))).toContain(message);
});
