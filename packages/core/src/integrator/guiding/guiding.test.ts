import type { Frame, Vector } from "@rayfarm/scene/frame";
import { scaling, translation } from "@rayfarm/scene/math";
import { bool, float, vec3 } from "@rayfarm/jit";
import { expect, test } from "vitest";
import { createRenderer } from "../../renderer.js";
import { assertFollowsDensity } from "../../testing/chi-square.js";
import { pbrWith } from "../../testing/flat-materials.js";
import { at, chain, evenSky, FLOOR, frameOf, lamp, matte, pinhole, place } from "../../testing/frames.js";
import { average, deviation, expectMean, useRenderer } from "../../testing/pictures.js";
import { cube, randomSource, SPHERE, SQUARE } from "../../testing/shapes.js";
import type { Rect } from "../../tile.js";
import { mixturePdf, sampleMixture } from "./field.js";
import { fitMixture } from "./fit.js";

const render = useRenderer();

test("a mixture's samples follow its density", () => {
  const lobe = (axis: Vector, sharpness: number, weight: number) => ({
    axis: vec3(axis),
    sharpness: float(sharpness).spread(),
    weight: float(weight).spread(),
  });
  const lobes = () => [
    lobe([0, 0, 1], 0.01, 0.2),
    lobe([0.6, 0.8, 0], 300, 0.5),
    lobe([0, 0, 1], 0, 0),
    lobe([-1, 0, 0], 4, 0.3),
  ];
  assertFollowsDensity({
    sample: (u) => ({ direction: sampleMixture(lobes(), u), counted: bool(true) }),
    pdf: (direction) => mixturePdf(lobes(), direction),
  });
});

test("the fit finds the point that light comes from", () => {
  const random = randomSource(1);
  const samples = Array.from({ length: 500 }, () => {
    const [x, y] = random.vector(0.5);
    const sight = [-x, -y, 2].map((part) => part + 0.02 * (random.number() - 0.5));
    return [x, y, 0, 1, ...sight.map((part) => part / Math.hypot(...sight)), 0];
  });
  const { lobes } = fitMixture(Float32Array.from(samples.flat()));
  const meanOf = (key: "parallax" | "sharpness") => lobes.reduce((sum, lobe) => sum + lobe.weight * lobe[key], 0);
  expect(meanOf("parallax")).toBeCloseTo(0.5, 1);
  expect(meanOf("sharpness")).toBeGreaterThan(1000);
});

/** A closed room that is lit only by the patch that a narrow spot makes on its ceiling. */
const ROOM = {
  instances: [
    place(cube(), matte(0.4), chain(translation([0, 0, 1]), scaling([2, 2, 1]))),
    place(SPHERE, pbrWith({ color: { value: [0.8, 0.3, 0.2] }, roughness: { value: 0.3 } }), at([0.4, 0.3, 0.3], 0.3)),
    place(SQUARE, pbrWith({ roughness: { value: 0 }, color: { value: [0.3, 0.3, 0.3] } }), at([-0.4, 0, 0.01], 0.3)),
  ],
  lights: [lamp([1, 1, 1], 300, { cone: { direction: [0, 0, 1], cosInner: 0.975, cosOuter: 0.97 } })],
  camera: pinhole([0, -1, 1.5], [0, 0, 0], 0.4),
  maxBounces: 3,
  width: 64,
  height: 64,
};

test("guided and unguided renders converge to one picture, and the guided one is cleaner", async () => {
  const [plain, other, guided, again] = [
    await render({ ...ROOM, samples: 96, guiding: false }),
    await render({ ...ROOM, samples: 96, guiding: false, seed: 2 }),
    await render({ ...ROOM, samples: 96 }),
    await render({ ...ROOM, samples: 96, seed: 2 }),
  ];
  const differences = guided.R.map((value, index) => (value + again.R[index] - plain.R[index] - other.R[index]) / 2);
  expectMean(differences, 0, { scale: 1.5 * average(plain.R) });
  const noise = (a: number[], b: number[]) => deviation(a.map((value, index) => value - b[index]));
  expect(noise(guided.R, again.R)).toBeLessThan(0.7 * noise(plain.R, other.R));
});

async function traced(frame: Frame, threads: number, rect: Rect): Promise<Float32Array> {
  const renderer = createRenderer({ threads });
  try {
    await renderer.load(frame);
    return (await renderer.trace(rect)).pixels;
  } finally {
    await renderer.close();
  }
}

test("a guided frame has the same bytes on any threads, and as a region", async () => {
  const frame = frameOf({ ...ROOM, samples: 40 });
  const rows = { x: 0, y: 24, width: 64, height: 8 };
  const whole = await traced(frame, 1, { ...rows, y: 0, height: 64 });
  const region = await traced(frame, 3, rows);
  expect(region).toEqual(whole.subarray(24 * 64 * 4, 32 * 64 * 4));
  expect(region).not.toEqual(await traced(frameOf({ ...ROOM, samples: 40, guiding: false }), 1, rows));
});

test("an easy scene is not guided", async () => {
  const easy = {
    ...ROOM,
    instances: [FLOOR, ROOM.instances[1]],
    environment: evenSky(1),
    samples: 16,
    width: 128,
    height: 128,
  };
  expect(await render(easy)).toEqual(await render({ ...easy, guiding: false }));
});
