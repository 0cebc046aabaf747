import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { GltfBuilder, textured } from "../testing/gltf.js";
import { firstFrame, pbrOf, png, refusal } from "../testing/scenes.js";
import { openImage } from "./texture.js";

const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}.ktx2`, import.meta.url));

test.each(["etc1s", "etc1s-alpha", "uastc", "uastc-alpha"])("KTX2 as %s gives the encoded picture", async (name) => {
  const hasAlpha = name.endsWith("alpha");
  const image = await openImage(fixture(name), name);
  expect(image).toMatchObject({ width: 20, height: 12, hasAlpha });
  const { channels, pixels } = await image.decode();
  expect(pixels).toHaveLength(20 * 12 * (hasAlpha ? 4 : 3));
  const blocks = [
    [255, 0, 0, 255],
    [0, 255, 0, 255],
    [0, 0, 255, 255],
    [255, 255, 255, 64],
  ];
  const errors = Array.from(pixels, (value, i) => {
    const pixel = Math.floor(i / channels);
    return Math.abs(value - blocks[Number(pixel % 20 >= 8) + 2 * Number(pixel >= 80)][i % channels]);
  });
  expect(Math.max(...errors)).toBeLessThan(name.startsWith("uastc") ? 3 : 12);
});

test("a damaged KTX2 file is refused, and spoils no other", async () => {
  const whole = fixture("uastc");
  const decode = async (bytes: Uint8Array) => (await openImage(bytes, "a.ktx2")).decode();
  for (const bytes of [whole.subarray(0, 14), whole.subarray(0, 100), Buffer.from(whole).fill(7, whole.length - 60)]) {
    expect(await refusal(decode(bytes))).toContain("a.ktx2 is damaged or cut short");
  }
  expect(await refusal(decode(Buffer.from(whole).fill(145, 12, 13)))).toContain("a GPU's own format");
  expect((await decode(whole)).pixels[0]).toBe(255);
});

test.each([
  [undefined, 20],
  [1, 1],
])("KHR_texture_basisu is read unless it has a fallback", async (source, width) => {
  const gltf = new GltfBuilder().gltf({
    ...textured(""),
    extensionsRequired: ["KHR_texture_basisu"],
    textures: [{ source, extensions: { KHR_texture_basisu: { source: 0 } } }],
    images: [{ uri: "a.ktx2" }, { uri: "a.png" }],
  });
  const frame = await firstFrame({ "a.gltf": gltf, "a.ktx2": fixture("etc1s"), "a.png": await png([1, 2, 3]) });
  expect(pbrOf(frame).color.texture).toMatchObject({ image: { width } });
});
