import { createHash } from "node:crypto";
import parseExr from "parse-exr";
import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import { halfBits, halfValue } from "./exr/half.js";
import { createDeveloper, encodePng, planBuckets, rectOf, reopenExr, stitch } from "./index.js";
import { paint, PLAIN, speckle, written } from "./testing/pictures.js";

const SIZE = { width: 67, height: 37 };
const FLOAT_TYPE = 1015;

describe("PNG", () => {
  test.each([
    [8, false],
    [8, true],
    [16, false],
    [16, true],
  ] as const)("%i bits, alpha %s, decodes to the developed pixels", async (depth, transparent) => {
    const picture = paint({ ...SIZE, transparent }, (x, y, c) => (c === 3 && !transparent ? 1 : speckle(x, y, c)));
    const { bytes } = await written(picture, { type: "png", depth, display: PLAIN });
    const png = PNG.sync.read(bytes, { skipRescale: true });
    expect(png).toMatchObject({ ...SIZE, depth, alpha: transparent });
    const expected = createDeveloper(PLAIN, { depth, alpha: true })(await picture.read(rectOf(SIZE)));
    expect([...png.data]).toEqual([...expected]);
  });

  test("is tagged sRGB unless it is linear", async () => {
    const picture = paint(SIZE, () => 0.5);
    expect((await encodePng(picture, PLAIN)).includes("sRGB")).toBe(true);
    expect((await encodePng(picture, { ...PLAIN, transfer: "linear" })).includes("sRGB")).toBe(false);
  });

  test("passes on a failure to read the picture", async () => {
    const picture = { ...paint(SIZE, speckle), read: () => Promise.reject(new Error("lost")) };
    await expect(encodePng(picture, PLAIN)).rejects.toThrow("lost");
  });
});

describe("EXR", () => {
  test.each([false, true])("another reader finds the same values (half: %s)", async (half) => {
    const value = (x: number, y: number, c: number) => Math.fround(speckle(x, y, c) * 50 - 1);
    const { bytes } = await written(paint({ ...SIZE, transparent: true }, value), { type: "exr", half });
    const { data, width, height } = parseExr(new Uint8Array(bytes).buffer, FLOAT_TYPE);
    expect({ width, height }).toEqual(SIZE);
    // That reader gives the bottom row first.
    const errors = Array.from(data, (found, i) => {
      const expected = value((i >> 2) % width, height - 1 - Math.floor(i / 4 / width), i & 3);
      return Math.abs(found - expected) / Math.max(Math.abs(expected), 0.001);
    });
    expect(Math.max(...errors)).toBeLessThanOrEqual(half ? 2 ** -11 : 0);
  });

  test("has alpha only if transparent, and passes only if asked for", async () => {
    const channelsIn = async (settings: object) => {
      const { bytes } = await written(paint({ ...SIZE, ...settings }, speckle), { type: "exr", half: false });
      const list = bytes.toString("latin1", bytes.indexOf("chlist") + 11, bytes.indexOf("compression"));
      return list.match(/[\w.]+/g)?.join(" ");
    };
    expect(await channelsIn({ denoise: true })).toBe("B G R");
    expect(await channelsIn({ transparent: true, passes: true })).toBe(
      "A B G R albedo.B albedo.G albedo.R depth.Z id.V normal.X normal.Y normal.Z samples.V",
    );
  });

  test.each([
    { x: 5, y: 3, width: 50, height: 33 },
    { x: 2, y: 2, width: 1, height: 1 },
  ])("a region with passes reads back, with ids past a half's reach: %o", async (region) => {
    const value = (x: number, y: number, c: number) => (c === 13 ? 0 : c === 11 ? 70_001 + x : ((x * y + c) / 8) % 64);
    const picture = { ...paint({ ...SIZE, transparent: true, passes: true }, value), region };
    const { path } = await written(picture, { type: "exr", half: true });
    const reopened = reopenExr(path, picture, { half: true });
    const bands = [...planBuckets({ ...region, width: 1 }, 16)].map((band) => ({ ...band, width: region.width }));
    const tiles = await Promise.all(bands.map(async (band) => reopened.read(band)));
    expect(stitch(region, 14, tiles)).toEqual(await picture.read(region));
  });

  test("halves round to nearest, ties to even, and never to infinity", () => {
    const toHalf = (value: number) => halfBits(new Int32Array(Float32Array.of(value).buffer)[0]);
    const wrong = Array.from({ length: 0x7bff }, (_, bits) => bits).filter((bits) => {
      const [low, high] = [halfValue(bits), halfValue(bits + 1)];
      const found = [low, low + (high - low) * 0.49, (low + high) / 2, low + (high - low) * 0.51].map(toHalf);
      return found.join() !== [bits, bits, bits + (bits & 1), bits + 1].join();
    });
    expect(wrong).toEqual([]);
    expect([1, -2, 1e6, 1e-12].map(toHalf)).toEqual([0x3c00, 0xc000, 0x7bff, 0]);
  });
});

test("files have these bytes on every processor and version of Node", async () => {
  const picture = paint({ width: 400, height: 300, transparent: true }, speckle);
  const hashes = [];
  for (const format of [
    { type: "png", depth: 8, display: { ...PLAIN, toneMap: "agx", exposure: 0.3 } },
    { type: "png", depth: 16, display: { ...PLAIN, toneMap: "neutral" } },
    { type: "exr", half: false },
    { type: "exr", half: true },
  ] as const) {
    const { bytes } = await written(picture, format);
    hashes.push(createHash("sha256").update(bytes).digest("hex").slice(0, 16));
  }
  expect(hashes).toMatchInlineSnapshot(`
    [
      "11301f50576960ad",
      "120516468255ea1b",
      "4e0529e0d6726ede",
      "bc0ab91fd6ff719b",
    ]
  `);
});
