import sharp from "sharp";
import { expect, test, vi } from "vitest";
import { transformDirection } from "../math/index.js";
import { exr, hdr } from "../testing/pictures.js";
import { firstFrame, near, png, refusal } from "../testing/scenes.js";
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

test("an .hdr stored from the bottom right is turned upright", async () => {
  expect(
    await reds(
      hdr(
        "+Y 2 -X 2",
        [4, 3, 2, 1].flatMap((red) => [red, 0, 0, 136]),
      ),
    ),
  ).toEqual([1, 2, 3, 4]);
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
])("a %s texture decodes to 8-bit RGB", async (_, encoder, expected) => {
  const { channels, pixels } = await (await openImage(await encoder.toBuffer(), "t")).decode();
  expect([channels, ...pixels]).toEqual([expected.length, ...expected]);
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
