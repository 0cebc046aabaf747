import { parseCube } from "@rayfarm/scene/lut";
import { expect, test } from "vitest";
import { createDeveloper, type DisplayTransform } from "./develop.js";
import { PLAIN } from "./testing/pictures.js";

type Rgb = number[];

function rows(size: number, map: (rgb: Rgb) => Rgb): string {
  const entry = (i: number) => [i % size, Math.floor(i / size) % size, Math.floor(i / size / size)];
  return Array.from({ length: size * size * size }, (_, i) => map(entry(i).map((x) => x / (size - 1))).join(" ")).join(
    "\n",
  );
}
const cube = (size: number, map: (rgb: Rgb) => Rgb) => `LUT_3D_SIZE ${size}\n${rows(size, map)}\n`;
const read = (text: string) => parseCube(Buffer.from(text), "look.cube");

function shown(display: Partial<DisplayTransform>, rgba: number[]): number[] {
  const tile = { rect: { x: 0, y: 0, width: 1, height: 1 }, pixels: Float32Array.from([...rgba, 1].slice(0, 4)) };
  const codes = createDeveloper({ ...PLAIN, ...display }, { depth: 16, alpha: true })(tile);
  return Array.from(codes, (code) => code / 65535);
}
const near = (values: number[]) => values.map((value) => expect.closeTo(value, 4));

const ORDERS = [
  [0.1, 0.2, 0.3],
  [0.1, 0.3, 0.2],
  [0.2, 0.1, 0.3],
  [0.2, 0.3, 0.1],
  [0.3, 0.1, 0.2],
  [0.3, 0.2, 0.1],
  [0.3, 0.3, 0.3],
  [0, 1, 1],
];

test.each(ORDERS)("each tetrahedron is exact for a linear map and for the least channel: %d %d %d", (...rgb) => {
  const map = ([r, g, b]: Rgb) => [0.5 * g + 0.25 * b, 1 - r, Math.min(r, g, b)];
  expect(shown({ transfer: "linear", lut: read(cube(3, map)) }, rgb)).toEqual(near([...map(rgb), 1]));
});

test("a plain LUT grades the tone-mapped signal, so the identity changes nothing", () => {
  const lut = read(cube(2, (rgb) => rgb));
  expect(shown({ toneMap: "agx", lut }, [4, 0.2, 0])).toEqual(near(shown({ toneMap: "agx" }, [4, 0.2, 0])));
});

test("behind a shaper it takes exposed light in stops, without its coverage, and holds at its ends", () => {
  const lut = { ...read(cube(2, (rgb) => rgb)), log2: [-8, 8] as const };
  expect(shown({ toneMap: "agx", exposure: 1, lut }, [0.25, 4, 0.75, 0.5])).toEqual(
    near([0.5, 0.75, (8 + Math.log2(3)) / 16, 0.5]),
  );
  expect(shown({ lut }, [0, 1e30, -1])).toEqual([0, 1, 0, 1]);
});

test("a 1D table comes before the 3D one, each over its own range", () => {
  const header = "LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE 0 0.5\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n";
  const lut = read(`${header}0 0 0\n1.5 1 1\n2 2 2\n${rows(2, ([r, g, b]) => [b, g, r])}`);
  expect(shown({ transfer: "linear", lut }, [0.125, 0.375, 0.9])).toEqual(near([1, 0.75, 0.375, 1]));
});

test("a file reads the same however it was saved", () => {
  const plain = "LUT_1D_SIZE 2\n0 -0.25 0.5\n1 10 0.001\n";
  const saved =
    '\uFEFF# By hand\r\nTITLE "a # b"\r\n\r\n LUT_1D_SIZE\t2 # two\r\n0. -.25 +.5 # x\r\n\r\n1.000 1e1 1E-3';
  expect(read(saved)).toEqual(read(plain));
  expect(read(plain.replaceAll("\n", "\r"))).toEqual(read(plain));
  expect(read(`DOMAIN_MIN 0 1 2\nDOMAIN_MAX 3 4 5\n${plain}`).curves).toMatchObject({
    low: [0, 1, 2],
    high: [3, 4, 5],
  });
});

test.each([
  ["", "look.cube is not a .cube file"],
  ["LUT_3D_SIZE 2\n0 0 0\n", "has 1 rows of numbers, and its size needs 8"],
  ["LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1", "has 3 rows"],
  ["LUT_3D_SIZE 4000\n", "from 2 to 129"],
  ["LUT_1D_SIZE 2\n0 0 0\n0,5 1 1", 'look.cube:3: "0,5" is not a number'],
  ["LUT_1D_SIZE 2\n0 0 0\n1 nan 1", '"nan" is not a number'],
  ["LUT_1D_SIZE 2\n0 0 0\n1 . 1", '"." is not a number'],
  ["LUT_1D_SIZE 2\nLUT_IN_VIDEO_RANGE\n", 'look.cube:2: "LUT_IN_VIDEO_RANGE" is not one of'],
  ["LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n", "input range is empty"],
])("%j is refused", (text, message) => expect(() => read(text)).toThrow(message));
