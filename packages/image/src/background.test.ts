import sharp from "sharp";
import { expect, test } from "vitest";
import type { ImageFormat } from "./index.js";
import { paint, PLAIN, written } from "./testing/pictures.js";

/** Three stripes of 16 pixels: clear, half covered in red, and red. */
const stripes = paint({ width: 48, height: 20, transparent: true }, (x, _, channel) =>
  channel === 0 || channel === 3 ? (x >> 4) / 2 : 0,
);

async function stripesOf(format: ImageFormat) {
  const { bytes } = await written(stripes, format);
  const { data, info } = await sharp(bytes).raw().toBuffer({ resolveWithObject: true });
  return [8, 24, 40].map((x) => [...data.subarray(info.channels * (18 * 48 + x)).subarray(0, info.channels)]);
}

test.each([
  { type: "png", depth: 8 },
  { type: "webp", quality: 100 },
] as const)("a background is blended with the tone-mapped signal in $type", async (format) => {
  expect(await stripesOf({ ...format, display: { ...PLAIN, background: "#2080fe" } })).toEqual([
    [32, 128, 254],
    [144, 64, 127],
    [255, 0, 0],
  ]);
});

test.each([{ type: "png", depth: 16 }, { type: "jpeg" }, { type: "webp" }] as const)(
  "white is 255 in $type, whatever the tone map and exposure",
  async (format) => {
    const display = { ...PLAIN, toneMap: "agx", exposure: -3, background: "#ffffff" } as const;
    expect((await stripesOf({ ...format, display }))[0]).toEqual([255, 255, 255]);
  },
);

test("without a background WebP keeps alpha, and JPEG is over white", async () => {
  expect((await stripesOf({ type: "webp", display: PLAIN })).map((pixel) => pixel[3])).toEqual([0, 128, 255]);
  expect((await stripesOf({ type: "jpeg", display: PLAIN }))[0]).toEqual([255, 255, 255]);
});
