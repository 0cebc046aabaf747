import { describe, expect, test } from "vitest";
import { createDeveloper, meterExposure, type DisplayTransform } from "./index.js";
import { PLAIN } from "./testing/pictures.js";

const row = (pixels: number[][]) => ({
  rect: { x: 0, y: 0, width: pixels.length, height: 1 },
  pixels: Float32Array.from(pixels.flat()),
});
const greys = (levels: number[]) => row(levels.map((level) => [level, level, level, 1]));

/** Linear display light, from 0 to 1. */
function shown(toneMap: DisplayTransform["toneMap"], rgb: number[]) {
  const develop = createDeveloper({ toneMap, exposure: 0, transfer: "linear" }, { depth: 16, alpha: false });
  return Array.from(develop(row([[...rgb, 1]])), (code) => code / 65535);
}
const near = (values: number[]) => values.map((value) => expect.closeTo(value, 3));

test.each([8, 16] as const)("every %i-bit sRGB code comes back from its light", (depth) => {
  const white = 2 ** depth - 1;
  const codes = Array.from({ length: white + 1 }, (_, code) => code);
  const light = codes.map((code) => code / white).map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
  const developed = createDeveloper(PLAIN, { depth, alpha: false })(greys(light));
  expect(codes.filter((code) => developed[3 * code] !== code)).toEqual([]);
});

test("a stop of exposure doubles the light", () => {
  const develop = createDeveloper({ ...PLAIN, exposure: 2, transfer: "linear" }, { depth: 8, alpha: false });
  expect([...develop(row([[0.05, 0.1, 0.2, 1]]))]).toEqual([51, 102, 204]);
});

describe("tone maps", () => {
  test("clamp cuts each channel, and max-to-one keeps their ratios", () => {
    expect(shown("clamp", [4, 2, 0.5])).toEqual(near([1, 1, 0.5]));
    expect(shown("max-to-one", [4, 2, 0.5])).toEqual(near([1, 0.5, 0.125]));
    expect(shown("max-to-one", [0.4, 0.2, 0.05])).toEqual(near([0.4, 0.2, 0.05]));
  });

  test("neutral takes off the Fresnel reflection, and compresses only highlights", () => {
    expect(shown("neutral", [0.54, 0.34, 0.14])).toEqual(near([0.5, 0.3, 0.1]));
    expect(shown("neutral", [0.04, 0.04, 0.04])).toEqual(near([0.01, 0.01, 0.01]));
    expect(shown("neutral", [2.04, 0.24, 0.24])).toEqual(near([0.9611, 0.2127, 0.2127]));
  });

  // From the matrix and the table of Sobotka's OpenColorIO configuration.
  test.each([
    [
      [0.001, 0.001, 0.001],
      [4, 4, 4],
    ],
    [
      [0.01, 0.01, 0.01],
      [25, 25, 25],
    ],
    [
      [1, 0, 0],
      [194, 65, 65],
    ],
    [
      [0.1, 0.6, 0.2],
      [119, 177, 138],
    ],
    [
      [0, 0, 4],
      [153, 153, 237],
    ],
    [
      [300, 0, 0],
      [255, 253, 253],
    ],
  ])("agx shows %j as %j", (light, codes) => {
    const develop = createDeveloper({ toneMap: "agx", exposure: 0, transfer: "srgb" }, { depth: 8, alpha: false });
    expect([...develop(row([[...light, 1]]))]).toEqual(codes);
  });

  test.each(["clamp", "max-to-one", "neutral", "agx"] as const)("%s rises from black to white", (toneMap) => {
    const levels = [-1, 0, ...Array.from({ length: 500 }, (_, i) => 2 ** (i / 10 - 20)), 3e38];
    const codes = [...createDeveloper({ ...PLAIN, toneMap }, { depth: 8, alpha: false })(greys(levels))];
    const greens = codes.filter((_, index) => index % 3 === 1);
    expect(greens).toEqual(greens.toSorted((a, b) => a - b));
    expect([codes[0], codes.at(-1)]).toEqual([0, 255]);
  });
});

test("a partly covered pixel has the colour of a covered one", () => {
  const develop = createDeveloper({ ...PLAIN, toneMap: "neutral" }, { depth: 8, alpha: true });
  const codes = [
    ...develop(
      row([
        [2, 1, 0.5, 1],
        [0.5, 0.25, 0.125, 0.25],
        [0, 0, 0, 0],
      ]),
    ),
  ];
  expect(codes.slice(4)).toEqual([...codes.slice(0, 3), 64, 0, 0, 0, 0]);
});

test("metering follows the light, and ignores a black background and a small lamp", () => {
  const subject = Array.from({ length: 100 }, () => 0.09);
  expect(meterExposure(greys(subject))).toBe(2);
  expect(meterExposure(greys(subject.map((level) => level * 1024)))).toBe(-8);
  expect(meterExposure(greys([...subject, ...subject.map(() => 0), 5000]))).toBe(2);
  expect(meterExposure(greys([0, 0]))).toBe(0);
});
