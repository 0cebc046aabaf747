import { expect, test } from "vitest";
import { parseCube } from "../lut.js";
import { outputOf } from "./view.js";

const VIEW = { display: "sRGB", view_transform: "Standard", look: "None", exposure: 1.5, gamma: 1 };

test("the shaper leads each light to the entry that was baked for it, and black to black", async () => {
  let text = "";
  const store = { put: (contents: unknown) => ((text = String(contents)), "a.cube") };
  const reinhard = async (pixels: Float32Array) => pixels.map((light) => light / (1 + light));
  const { lut } = await outputOf({ ...VIEW, view_transform: "Filmic" }, reinhard, store);
  const [low, high] = (lut as { log2: number[] }).log2;
  const { curves, cube } = parseCube(Buffer.from(text), "a.cube");
  for (const stops of [-7, -2, 0, 1.25, 3]) {
    const tick = ((stops + 0.5 - low) / (high - low)) * (curves!.size - 1);
    const entry = curves!.values[3 * Math.round(tick)] * (cube!.size - 1);
    expect(entry).toBeCloseTo(Math.round(entry), 4);
    const light = 2 ** (stops + 0.5);
    const green = 3 * Math.round(entry) * cube!.size;
    expect([...cube!.values.subarray(green, green + 3)]).toEqual([0, expect.closeTo(light / (1 + light), 3), 0]);
  }
});

test("Standard needs no table", async () => {
  const unused = () => expect.unreachable();
  expect(await outputOf(VIEW, unused, { put: unused })).toEqual({ toneMap: "clamp", exposure: 1.5 });
});
