import type { Frame, Material, Vector } from "@rayfarm/scene/frame";
import { scaling, translation } from "@rayfarm/scene/math";
import { bool, float, vec3 } from "@rayfarm/jit";
import { expect, test } from "vitest";
import { createRenderer } from "../../renderer.js";
import { assertFollowsDensity } from "../../testing/chi-square.js";
import { pbrWith } from "../../testing/flat-materials.js";
import {
  at,
  chain,
  evenSky,
  FLOOR,
  frameOf,
  type FrameParts,
  glowing,
  lamp,
  matte,
  moving,
  pinhole,
  place,
} from "../../testing/frames.js";
import { average, closeTo, deviation, expectAlike, expectMean, useRenderer } from "../../testing/pictures.js";
import { cube, randomSource, SPHERE, SQUARE } from "../../testing/shapes.js";
import type { Rect, Sums } from "../../tile.js";
import { mixturePdf, sampleMixture } from "./field.js";
import { fitMixture } from "./fit.js";
import { effortFor, FULL_EFFORT, pays } from "./payoff.js";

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
    const length = Math.hypot(...sight);
    return [x, y, 0, 1, ...sight.map((part) => part / length), 0, 1 / Math.PI, 1, 1 / length, 0];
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

const white = { value: [1, 1, 1] } as const;
const ball = (material: Material, x: number, y: number) => place(SPHERE, material, at([x, y, 0.3], 0.3));

/** The room under a glowing ball, with one of everything that a branch has to carry state through. */
const CROWDED: FrameParts = {
  ...ROOM,
  lights: [],
  instances: [
    ROOM.instances[0],
    place(SPHERE, glowing(8), at([1, 1, 1.5], 0.4), { group: "bulb" }),
    ball({ type: "glass", color: white, ior: 1.5, roughness: { value: 0.2 } }, -0.4, -0.3),
    ball({ type: "volume", density: 4, color: [0.9, 0.8, 0.7], anisotropy: 0.3, emission: [0, 0, 0] }, 0.4, -0.3),
    ball(pbrWith({ subsurface: { weight: { value: 0.7 }, radius: [0.1, 0.05, 0.02] } }), -0.4, 0.4),
    { ...ball(matte(0.8), 0.4, 0.4), ...moving(at([0.3, 0.4, 0.3], 0.3), at([0.6, 0.4, 0.3], 0.3)) },
    place(
      SQUARE,
      { type: "unlit", color: { value: [0, 0, 0] }, opacity: { alpha: { value: 0.4 } } },
      at([0.5, 0.5, 0.9], 0.5),
    ),
  ],
  maxBounces: 5,
  samples: 48,
};

test("branches keep the picture through glass, mist, skin, veils and motion, and its layers sum to it", async () => {
  const guided = await render({
    ...CROWDED,
    guiding: true,
    pass: ["components", "light-groups"],
    lightGroups: ["bulb"],
  });
  const plain = await render({ ...CROWDED, guiding: false, seed: 2 });
  expectAlike(guided, plain, 2);
  const components = ["diffuse", "glossy", "transmission", "volume", "emission"];
  const sum = guided.G.map((_, pixel) => components.reduce((total, name) => total + guided[`${name}.G`][pixel], 0));
  expect(sum).toEqual(closeTo(guided.G, 4));
  expect(guided["light_bulb.G"]).toEqual(closeTo(guided.G, 4));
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

test("unguided samples are the start of a render that is guided later", async () => {
  const renderer = createRenderer({ threads: 1 });
  const trace = async (samples: number, from: Sums[]) => {
    const sums: Sums[] = [];
    await renderer.load(frameOf({ ...ROOM, samples }));
    const { pixels } = await renderer.trace(
      { x: 0, y: 24, width: 64, height: 8 },
      { from, onSums: (some) => sums.push(some) },
    );
    return { pixels, sums };
  };
  try {
    let sums: Sums[] = [];
    for (const samples of [1, 3, 13, 70]) ({ sums } = await trace(samples, sums));
    expect((await trace(80, sums)).pixels).toEqual((await trace(80, [])).pixels);
  } finally {
    await renderer.close();
  }
});

test("guiding is tried where indirect light is the noise, and kept if it beats its cost in rays", () => {
  const path = (directVariance: number, indirectVariance: number, rays = 4) => ({
    directVariance,
    indirectVariance,
    rays,
  });
  expect(effortFor(path(0.1, 600))).toBe(FULL_EFFORT);
  expect(effortFor(path(0.1, 4))?.share).toBeLessThan(FULL_EFFORT.share);
  expect([effortFor(path(0, 1)), effortFor(path(5, 4))]).toEqual([undefined, undefined]);
  expect(pays(path(0, 1, 6), path(0, 4))).toBe(true);
  expect(pays(path(0, 1, 12), path(0, 4))).toBe(false);
  expect(pays(path(3, 1, 6), path(3, 4))).toBe(false);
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
