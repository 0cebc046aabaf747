import { expect, test } from "vitest";
import { binaryPly, binaryStl, TEXT_STL } from "../testing/meshes.js";
import { cornersOf, firstFrame, meshOf, near, open, png, TRIANGLE_OBJ } from "../testing/scenes.js";

const CORNERS = [
  [0, 0, 0],
  [1, 0, 0],
  [0, 1, 0],
];

const ply = (vertex: string, face: string, data: string, { faces = 1, comments = "" } = {}) => {
  const properties = (list: string) =>
    list
      .split(", ")
      .map((property) => `property ${property}\n`)
      .join("");
  return `ply\nformat ascii 1.0\n${comments}element vertex 3\n${properties(vertex)}element face ${faces}\n${properties(face)}end_header\n${data}\n`;
};
const [XYZ, INDICES] = ["double x, double y, double z", "list uchar int vertex_indices"];
const stl = (...points: string[]) =>
  `solid\nfacet normal 0 0 1\nouter loop\n${points.map((p) => `vertex ${p}\n`).join("")}endloop\nendfacet\nendsolid\n`;
const withLineEnd = (end: string) =>
  Buffer.from(binaryPly("little").toString("latin1").replace("end_header\n", `end_header${end}`), "latin1");

test.each([
  ["faces-first.obj", "f 1/1 2/1 3/1\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"],
  ["zero-for-none.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/0/0 2/0/0 3/0/0\n"],
  ["commas.obj", "v 0,0 0,0 0,0\nv 1.0, 0.0, 0.0\nv 0 0.1D+01 0\nf 1 2 3\n"],
  ["mixed-line-ends.ply", withLineEnd("\r\n")],
  ["trailing-blank.ply", withLineEnd(" \n")],
  [
    "other-names.ply",
    ply("FLOAT X, FLOAT Y, FLOAT Z", "list uint8 int64 vertex_index", "0 0 0\n1 0 0\n0 1 0\n3 0 1 2"),
  ],
  ["extra-values.ply", ply(XYZ, INDICES, "0 0 0 9\n1 0 0 9\n0 1 0 9\n3 0 1 2 9 9")],
  ["one-line.ply", ply(XYZ, INDICES, "0 0 0 1 0 0 0 1 0 3 0 1 2")],
  ["one-line.stl", TEXT_STL.replaceAll("\n", " ")],
  ["no-end.stl", TEXT_STL.replace(/endsolid.*/, "")],
  ["commas.stl", stl("0,0e+000 0 0", "1,0e+000 0 0", "0 1,0 0")],
  ["no-count.stl", binaryStl("solid", 0)],
])("%s is the triangle", async (file, contents) => {
  const frame = await firstFrame({ "s.json": { objects: [{ type: "model", file }] }, [file]: contents });
  expect(cornersOf(frame.instances[0])).toEqual(near(CORNERS));
});

const SURVEYED = [
  [512_345.001, 121, 6_612_345.002],
  [512_345.011, 121, 6_612_345.002],
  [512_345.001, 121.01, 6_612_345.013],
];
const lines = SURVEYED.map((point) => point.join(" "));

test.each([
  ["m.obj", `${lines.map((line) => `v ${line}\n`).join("")}v 0 0 0\nf 1 2 3\n`],
  ["m.ply", ply(XYZ, INDICES, `${lines.join("\n")}\n3 0 1 2`)],
  ["m.stl", stl(...lines)],
  ["mesh", ""],
])("surveyed coordinates in %s keep their millimetres", async (file, contents) => {
  const object = contents ? { type: "model", file } : { type: "mesh", positions: SURVEYED, triangles: [[0, 1, 2]] };
  const frame = await firstFrame({ "s.json": { objects: [object] }, [file]: contents });
  expect(cornersOf(frame.instances[0])).toEqual(near(SURVEYED));
});

test.each([
  ["float r, float g, float b", "255 0 0"],
  ["float red, float green, float blue", "1 0 0"],
  ["ushort red, ushort green, ushort blue", "255 0 0"],
  ["int red, int green, int blue", "65535 0 0"],
  ["char red, char green, char blue", "-1 0 0"],
])("the PLY colour %s of %s is red", async (properties, values) => {
  const data = CORNERS.map((corner) => `${corner.join(" ")} ${values}\n`).join("");
  const frame = await firstFrame({ "m.ply": ply(`${XYZ}, ${properties}`, INDICES, `${data}3 0 1 2`) });
  expect([...(meshOf(frame).colors ?? [])].slice(0, 4)).toEqual(near([1, 0, 0, 1]));
});

test("each face of a PLY has its own texture, or none", async () => {
  const data = "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 0 -1\n3 0 1 2 6 0 0 1 0 0 1 1\n3 0 1 2 6 0 0 1 0 0 1 0";
  const options = { faces: 3, comments: "comment TextureFile a.png\ncomment TextureFile b.png\n" };
  const model = ply(XYZ, `${INDICES}, list uchar float texcoord, int texnumber`, data, options);
  const frame = await firstFrame({
    "m.ply": model,
    "a.png": await png([1, 1, 1]),
    "b.png": await png([2, 2, 2, 2, 2, 2], 2),
  });
  expect(frame.instances[0].parts).toMatchObject([
    { material: { color: { value: [0.6, 0.6, 0.6] } } },
    { material: { color: { texture: { image: { width: 2 } } } }, shape: { uv0: Float32Array.of(0, 1, 1, 1, 0, 0) } },
    { material: { color: { texture: { image: { width: 1 } } } } },
  ]);
});

test("ZBrush's polypaint is read", async () => {
  const scene = await open({ "m.obj": TRIANGLE_OBJ.replace("f ", "#MRGB ffff0000ff00ff00ff0000ff\nf ") });
  expect([...(meshOf(await scene.frame(1)).colors ?? [])]).toEqual(near([1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1]));
});
