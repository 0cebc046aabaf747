import type { Frame, RenderSettings } from "@rayfarm/scene/frame";
import { afterAll, expect, test } from "vitest";
import { createRenderer, type Sums } from "./index.js";
import { at, FLOOR, frameOf, glowing, matte, pinhole, place } from "./testing/frames.js";
import { cube, SPHERE } from "./testing/shapes.js";

const renderer = createRenderer({ threads: 2 });
afterAll(() => renderer.close());

const WHOLE = { x: 0, y: 0, width: 21, height: 13 };
const white = { value: [1, 1, 1] } as const;
const base = frameOf({
  ...WHOLE,
  maxBounces: 3,
  camera: pinhole([0, -4, 2], [0, 0, 0.5]),
  instances: [
    FLOOR,
    place(SPHERE, matte(0.6), at([-1, 0, 0.5], 0.5)),
    place(SPHERE, { type: "glass", color: white, ior: 1.5, roughness: { value: 0 } }, at([0.4, 0, 0.7], 0.7)),
    place(cube(), glowing(4), at([0, 0, 3], 0.3)),
  ],
});

async function trace(changes: Partial<RenderSettings>, from: Sums[] = [], rect = WHOLE, frame: Frame = base) {
  await renderer.load({ ...frame, settings: { ...frame.settings, ...changes } });
  const sums: Sums[] = [];
  const { pixels, samplesTraced } = await renderer.trace(rect, { from, onSums: (some) => sums.push(some) });
  return { bits: Buffer.from(pixels.buffer).toString("base64"), samplesTraced, sums };
}

test.each([{}, { noise: 0.1, passes: true, denoise: true, transparent: true }])(
  "any number of samples is the start of any more, with %j",
  async (settings) => {
    let [sums, traced]: [Sums[], number] = [[], 0];
    for (const samples of [1, 2, 5, 8, 13, 16, 26, 32, 64, 100, 1030]) {
      const continued = await trace({ ...settings, samples }, sums);
      const atOnce = await trace({ ...settings, samples });
      expect(continued.bits === atOnce.bits, `${samples} samples`).toBe(true);
      expect((traced += continued.samplesTraced)).toBe(atOnce.samplesTraced);
      sums = continued.sums;
    }
    if ("noise" in settings) expect(traced).toBeLessThan(21 * 13 * 1030);
    else expect(traced).toBe(21 * 13 * 1030);
  },
);

test.each([{}, { noise: 0.1 }])("guides are added to sums that lack them, and ignored, with %j", async (settings) => {
  const plain = await trace({ ...settings, samples: 44 });
  for (const samples of [44, 70]) {
    const guided = await trace({ ...settings, samples, denoise: true }, plain.sums);
    const atOnce = await trace({ ...settings, samples, denoise: true });
    expect(guided.bits === atOnce.bits).toBe(true);
    expect(guided.samplesTraced).toBe(atOnce.samplesTraced - plain.samplesTraced);
    if (samples !== 44) continue;
    expect(await trace({ ...settings, samples }, guided.sums)).toEqual({ ...plain, samplesTraced: 0, sums: [] });
  }
});

test("cells go on from whatever sums they have, and not from more samples than are wanted", async () => {
  const left = await trace({ samples: 3 }, [], { ...WHOLE, width: 8 });
  const top = await trace({ samples: 8 }, [], { ...WHOLE, height: 8 });
  const tooMany = await trace({ samples: 11 });
  const mixed = await trace({ samples: 10 }, [...left.sums, ...top.sums, ...tooMany.sums]);
  expect(mixed.bits).toBe((await trace({ samples: 10 })).bits);
  expect(mixed.samplesTraced).toBe(21 * 13 * 10 - 21 * 8 * 8 - 8 * 5 * 3);
});

test("a long trace saves its sums in rounds", async () => {
  const settings = { width: 2, height: 1, samples: 33_001 };
  const rect = { ...WHOLE, ...settings };
  const atOnce = await trace(settings, [], rect);
  expect(atOnce.sums.map(({ samples }) => samples)).toEqual([16_384, 32_768, 33_001]);
  const continued = await trace(settings, [atOnce.sums[1]], rect);
  expect([continued.bits, continued.samplesTraced]).toEqual([atOnce.bits, 2 * 233]);
});
