import sharp from "sharp";
import { expect, test, vi } from "vitest";
import { srgbToLinear, transformDirection } from "../math/index.js";
import { exr, hdr } from "../testing/pictures.js";
import { firstFrame, near, pbrOf, png, refusal } from "../testing/scenes.js";
import { asNormalMap } from "./bump.js";
import { readEnvironmentImage } from "./environment.js";
import { makeStudio } from "./studio.js";
import { openImage } from "./texture.js";

const read = async (bytes: Buffer) => [...(await readEnvironmentImage(bytes, "sky")).pixels];
const reds = async (bytes: Buffer) => (await read(bytes)).filter((_, i) => i % 3 === 0);

test("an .hdr reads the same flat, run-length coded, and coded the old way", async () => {
  const expected = Array.from({ length: 8 }, () => [1, 0.5, 0]).flat();
  const pixel = [128, 64, 0, 129];
  expect(await read(hdr("-Y 1 +X 8", Array.from({ length: 8 }, () => pixel).flat()))).toEqual(expected);
  expect(await read(hdr("-Y 1 +X 8", [2, 2, 0, 8, 136, 128, 2, 64, 64, 134, 64, 136, 0, 136, 129]))).toEqual(expected);
  expect(await read(hdr("-Y 1 +X 8", [...pixel, 1, 1, 1, 7]))).toEqual(expected);
});

test("a narrow .hdr is flat even if it starts like a coded one, and a sun above 65,504 is kept", async () => {
  expect(await read(hdr("-Y 1 +X 2", [2, 2, 0, 136, 128, 0, 0, 149]))).toEqual([2, 2, 0, 1_048_576, 0, 0]);
});

test.each([
  ["-Y 2 +X 3", [1, 2, 3, 4, 5, 6]],
  ["+Y 2 -X 3", [6, 5, 4, 3, 2, 1]],
  ["+X 3 -Y 2", [1, 4, 2, 5, 3, 6]],
  ["-X 3 +Y 2", [6, 3, 5, 2, 4, 1]],
])("an .hdr stored as %s is turned upright", async (size, stored) => {
  expect(
    await reds(
      hdr(
        size,
        stored.flatMap((red) => [red, 0, 0, 136]),
      ),
    ),
  ).toEqual([1, 2, 3, 4, 5, 6]);
});

test("an .hdr's exposures and colour corrections are undone", async () => {
  const variables =
    "EXPOSURE=2\n\tEXPOSURE=9\nEXPOSURE= 4.0e0\nEXPOSURE=0\nCOLORCORR=1 1 2\nPRIMARIES=0 0 0 0 0 0 0 0\n";
  expect(await read(hdr("-Y 1 +X 1", [16, 16, 16, 136], variables))).toEqual([2, 2, 1]);
});

test.each([false, true])(
  "an EXR is upright, finite and not negative (stored bottom first: %s)",
  async (bottomFirst) => {
    const warn = vi.spyOn(console, "warn");
    const rows = [[[1, 2, 1e6]], [[-1, NaN, Infinity]]];
    expect(await read(exr(rows, { bottomFirst }))).toEqual([1, 2, 1e6, 0, 0, 65_504]);
    expect(warn).not.toHaveBeenCalled();
  },
);

test("maps that are cut short or claim a huge size are refused", async () => {
  expect(await refusal(read(hdr("-Y 2 +X 1", [1, 2, 3, 4])))).toContain("cut short at row 2 of 2");
  expect(await refusal(read(hdr("-Y 90000 +X 90000", [])))).toContain("over the limit");
  expect(await refusal(read(exr([[[1, 1, 1]]], { width: 2e9 })))).toContain("over the limit");
  const whole = exr([[[1, 1, 1]]]);
  for (let end = 4; end < whole.length; end++) await refusal(read(whole.subarray(0, end)));
});

test("rotation turns a map as rotate turns an object", async () => {
  const files = {
    "s.yaml": "environment: {type: image, file: sky.png, rotation: 90}",
    "sky.png": await png([255, 128, 0]),
  };
  const { environment } = await firstFrame(files);
  if (environment.type !== "image") expect.unreachable();
  expect(transformDirection(environment.toMap, [0, 0, -1])).toEqual(near([1, 0, 0]));
  expect([...environment.image.pixels]).toEqual(near([1, 0.215861, 0]));
});

test("the studio is neutral, and lights a white surface to about 1 at most", () => {
  const { width, height, pixels } = makeStudio();
  const fromAbove = [0, 0, 0];
  pixels.subarray(0, pixels.length / 2).forEach((radiance, i) => {
    const angle = ((Math.floor(i / 3 / width) + 0.5) / height) * Math.PI;
    fromAbove[i % 3] += (radiance * Math.cos(angle) * Math.sin(angle) * 2 * Math.PI) / (width * height);
  });
  expect(Math.min(...fromAbove)).toBeGreaterThan(0.9);
  expect(Math.max(...fromAbove)).toBeLessThan(Math.min(1.35, 1.03 * Math.min(...fromAbove)));
});

const source = (pixels: number[]) =>
  sharp(Uint8Array.from(pixels), { raw: { width: 1, height: 1, channels: pixels.length as 1 } });

test.each([
  ["grey", source([77]).toColourspace("b-w").png(), [77, 77, 77]],
  ["grey and alpha", source([77, 9]).toColourspace("b-w").png(), [77, 77, 77, 9]],
  ["palette", source([200, 100, 50]).png({ palette: true }), [200, 100, 50]],
  ["16-bit", source([200, 100, 50, 25]).toColourspace("rgb16").png(), [200, 100, 50, 25]],
  ["16-bit grey", source([77]).toColourspace("grey16").png(), [77, 77, 77]],
  ["clear but coloured", source([200, 100, 50, 0]).png(), [200, 100, 50, 0]],
  ["WebP", source([200, 100, 50]).webp({ lossless: true }), [200, 100, 50]],
  ["JPEG", source([80, 80, 80]).jpeg({ quality: 100 }), [80, 80, 80]],
])("a %s texture decodes to RGB", async (_, encoder, expected) => {
  const { channels, pixels } = await (await openImage(await encoder.toBuffer(), "t")).decode();
  const levels = [...pixels].map((value) => (pixels instanceof Uint16Array ? value >> 8 : value));
  expect([channels, ...levels]).toEqual([expected.length, ...expected]);
});

test("a texture that is cut short is refused by name", async () => {
  const whole = await png(
    Array.from({ length: 3000 }, (_, i) => (i * i) % 251),
    50,
  );
  const decoding = openImage(whole.subarray(0, whole.length >> 1), "wood.png").then((image) => image.decode());
  expect(await refusal(decoding)).toContain("wood.png is damaged or cut short");
});

test("a grey bump map becomes normals that lean downhill, and a normal map stays as it is", async () => {
  const decode = async (pixels: number[], width: number) => [
    ...(await asNormalMap(await openImage(await png(pixels, width), "t")).decode()).pixels,
  ];
  expect(await decode([100, 140, 250], 1)).toEqual([100, 140, 250]);
  const ramp = Array.from({ length: 256 * 3 }, (_, i) => (Math.floor(i / 3) * 16) % 256);
  expect((await decode(ramp, 256)).slice(15, 18)).toEqual([117, 128, 255]);
});

const bmp = (bits: number, compression: number, height: number, table: number[], data: number[]) => {
  const fields = Int32Array.of(
    0,
    0,
    54 + 4 * table.length,
    40,
    2,
    height,
    1 | (bits << 16),
    compression,
    0,
    0,
    0,
    0,
    0,
  );
  return Buffer.concat([
    Buffer.from("BM"),
    ...[fields, Int32Array.from(table)].map(({ buffer }) => Buffer.from(buffer)),
    Buffer.from(data),
  ]);
};
const tga = (type: number, bits: number, descriptor: number, data: number[]) =>
  Buffer.of(0, 0, type, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, bits, descriptor, ...data);
const RED_AND_BLUE = [0xff_0000, 0xff];

test.each([
  ["24-bit BMP", bmp(24, 0, 2, [], [255, 0, 0, 255, 0, 0, 0, 0, 0, 0, 255, 255, 0, 0, 0, 0])],
  ["top-down BMP with a spare byte", bmp(32, 0, -2, [], [0, 0, 255, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0])],
  ["5-6-5 BMP", bmp(16, 3, 2, [0xf800, 0x7e0, 0x1f], [31, 0, 31, 0, 0, 248, 31, 0])],
  ["1-bit BMP", bmp(1, 0, 2, RED_AND_BLUE, [0xc0, 0, 0, 0, 0x40, 0, 0, 0])],
  ["4-bit BMP in runs", bmp(4, 2, 2, RED_AND_BLUE, [2, 0x11, 0, 0, 2, 0x01, 0, 1])],
  ["24-bit TGA", tga(2, 24, 0, [255, 0, 0, 255, 0, 0, 0, 0, 255, 255, 0, 0])],
  ["top-down TGA in runs with a spare byte", tga(10, 32, 40, [0, 0, 0, 255, 0, 130, 255, 0, 0, 0])],
])("a %s is red at its top left, and else blue", async (_, bytes) => {
  const { pixels } = await (await openImage(bytes, "t")).decode();
  expect([...pixels]).toEqual([255, 0, 0, 255, 0, 0, 255, 255, 0, 0, 255, 255, 0, 0, 255, 255]);
});

test.each(["srgb", "rgb16"])("a colour profile applies to a colour, and not to data (%s)", async (space) => {
  const files = {
    "s.yaml": "objects: [{type: quad, material: {type: pbr, color: &t {type: image, file: t.png}, roughness: *t}}]",
    "t.png": await source([200, 40, 40]).toColourspace(space).withIccProfile("p3").png().toBuffer(),
  };
  const { color, roughness } = pbrOf(await firstFrame(files));
  const [managed, stored] = await Promise.all(
    [color, roughness].map(async ({ texture }) => {
      if (texture?.type !== "image") expect.unreachable();
      return [...(await texture.image.decode()).pixels].map((value) => value / (space === "srgb" ? 1 : 257));
    }),
  );
  // From Display P3 to sRGB, in linear values.
  const [r, g] = stored.map((value) => srgbToLinear(value / 255));
  expect(srgbToLinear(managed[0] / 255)).toBeCloseTo(1.2249 * r - 0.2247 * g, 1);
  expect(managed[0] - stored[0]).toBeGreaterThan(10);
});
