import { localSource, openScene, type Frame, type Image, type Scene } from "@rayfarm/scene";
import { expect, test, vi } from "vitest";
import { checkMemory } from "./check-memory.js";

const ball = await openScene(localSource({ objects: [{ type: "sphere" }] }));
const decode = vi.fn(async () => ({ channels: 3 as const, pixels: new Uint8Array(3) }));

/** The images only claim their size. */
function textured(countAt: (frame: number) => number, hasAlpha: boolean): Scene {
  const images = Array.from({ length: 90 }, (): Image => ({ width: 4096, height: 4096, hasAlpha, decode }));
  const sampler = { uvSet: 0, uvTransform: [1, 0, 0, 0, 1, 0], wrapU: "repeat", wrapV: "repeat", filter: "linear" };
  async function frame(number: number) {
    const plain = await ball.frame(1);
    const instances = images.slice(0, countAt(number)).map((image) => {
      const color = { value: [1, 1, 1], texture: { type: "image", image, srgb: true, ...sampler } };
      return { ...plain.instances[0], parts: [{ shape: { type: "sphere" }, material: { type: "lambertian", color } }] };
    });
    return { ...plain, instances } as unknown as Frame;
  }
  return { ...ball, frame };
}

const label = "a.glb";

test("85 textures of 4096 squared fit without alpha, and are refused undecoded with it", async () => {
  await expect(
    checkMemory(
      textured(() => 85, true),
      [1],
      { label },
    ),
  ).rejects.toThrow(/4 GiB.*about 5\.3/);
  expect(decode).not.toHaveBeenCalled();
  const { memoryBytes } = await checkMemory(
    textured(() => 85, false),
    [1],
    { label },
  );
  expect(memoryBytes / 2 ** 30).toBeCloseTo(3.99, 1);
});

test("each frame is checked", async () => {
  const frames = Array.from({ length: 11 }, (_, index) => index + 1);
  expect(
    await checkMemory(
      textured(() => 1, false),
      frames,
      { label },
    ),
  ).toMatchObject({ framesChecked: 11 });
  for (const large of frames) {
    const scene = textured((frame) => (frame === large ? 86 : 1), false);
    await expect(checkMemory(scene, frames, { label })).rejects.toThrow(`at frame ${large},`);
  }
});
