import type { Material } from "@rayfarm/scene/frame";
import { rotation, scaling } from "@rayfarm/scene/math";
import { describe, expect, test } from "vitest";
import {
  at,
  chain,
  evenSky,
  FLOOR,
  glowing,
  lamp,
  matte,
  MIRROR,
  overhead,
  pinhole,
  place,
  probe,
} from "../testing/frames.js";
import { type FrameParts, probeFloor, sun, unlit } from "../testing/frames.js";
import { mapSky } from "../testing/images.js";
import { average, closeTo, deviation, expectColor, expectMean, useRenderer } from "../testing/pictures.js";
import { cube, SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();

test("a transparent picture has premultiplied edges with no trace of the sky, which still lights it", async () => {
  const instances = [place(SQUARE, matte(0.5), at([10.1, 0, 0], 10))];
  const { R, A } = await render({ instances, camera: overhead(), environment: evenSky(3), transparent: true });
  expect(A.slice(0, 8)).toEqual(closeTo([0, 0, 0, 0, 0.6, 1, 1, 1], 1));
  expect(R).toEqual(closeTo(A.map((alpha) => 1.5 * alpha)));
});

describe("passes", () => {
  const slope = place(SQUARE, matte([0.2, 0.4, 0.6]), chain(rotation([0, 1, 0], 30), at([0, 10, 0], 10)), {
    id: 70_001,
  });
  const scene = { instances: [slope], environment: evenSky(0.25), passes: true, samples: 20 };

  test("hold the albedo, the world's normal, the id and the samples taken", async () => {
    const picture = await render({ ...scene, camera: overhead() });
    const names = [
      "albedo.R",
      "albedo.G",
      "albedo.B",
      "normal.X",
      "normal.Y",
      "normal.Z",
      "id.V",
      "samples.V",
    ] as const;
    expect(names.map((name) => picture[name][0])).toEqual(
      closeTo([0.2, 0.4, 0.6, 0.5, 0, Math.sqrt(0.75), 70_001, 20]),
    );
    const ofSky = ["normal.X", "normal.Y", "normal.Z", "depth.Z", "id.V"] as const;
    expect(ofSky.map((name) => picture[name][63])).toEqual([0, 0, 0, 0, 0]);
  });

  test("measure depth along the camera's axis, and never blend depths or ids", async () => {
    const instances = [{ ...FLOOR, id: 2 }, place(SQUARE, matte(0.5), at([0, 0, 3], 0.9), { id: 6 })];
    const picture = await render({ ...scene, instances, camera: pinhole([0, 0, 5], [0, 0, 0], 1.2) });
    expect(new Set(picture["id.V"])).toEqual(new Set([2, 6]));
    expect(picture["depth.Z"]).toEqual(closeTo(picture["id.V"].map((id) => (id === 2 ? 5 : 2))));
  });

  test("give the variance of the mean, and leave the colour as it is", async () => {
    const half = { instances: [place(SQUARE, unlit(2), at([10, 0, 0], 10))], camera: overhead(), width: 1, height: 64 };
    const picture = await render({ ...half, passes: true });
    // Samples are 0 or 2, evenly.
    expectMean(picture["variance.V"], 1 / 63, { slack: 0.02 });
    expect(picture.R).toEqual((await render(half)).R);
  });
});

describe("adaptive sampling", () => {
  /** The left cell is plain sky, and the right one lies in a soft shadow. */
  const scene: FrameParts = {
    instances: [place(SQUARE, matte(0.5), at([1, 0, 0])), place(SPHERE, matte(0), at([1.2, 0.9, 2], 1.5))],
    camera: overhead(1e-3, [0, 0, 0.5]),
    environment: evenSky(1),
    width: 16,
    passes: true,
    samples: 1001,
  };
  const shaded = 0.5 * (1 - 0.8 * 0.36);
  const right = (values: number[]) => values.filter((_, index) => index % 16 >= 8);

  test("spends samples where the noise is, the more the lower the target, up to the limit", async () => {
    const counts = [];
    for (const noise of [0.2, 0.02, 1e-6]) {
      const picture = await render({ ...scene, noise });
      expect(picture["samples.V"][0]).toBeLessThanOrEqual(32);
      expect(picture.R[0]).toBe(1);
      expectMean(right(picture.R), shaded, { scale: 1 });
      counts.push(picture["samples.V"][8]);
    }
    expect(counts[1]).toBeGreaterThan(2 * counts[0]);
    expect(counts[1]).toBeLessThan(1001);
    expect(counts[2]).toBe(1001);
  });

  test("stops with about the error that was asked for", async () => {
    const error = deviation(right((await render({ ...scene, noise: 0.05 })).R)) / shaded;
    expect(error).toBeLessThan(0.1);
  });

  test("goes on at an edge that only alpha shows", async () => {
    const instances = [place(SPHERE, matte(0), at([0, 0, 0], 0.8))];
    const picture = await render({
      ...scene,
      instances,
      camera: overhead(),
      width: 8,
      transparent: true,
      noise: 0.005,
    });
    expect(Math.max(...picture["samples.V"])).toBeGreaterThan(64);
  });

  test("gives an edge more samples than the rest of its cell, and each pixel the mean of its own", async () => {
    const instances = [place(SPHERE, matte(0), at([0, 0, 0], 0.8))];
    const picture = await render({ ...scene, instances, camera: overhead(), width: 8, noise: 0.02 });
    const counts = picture["samples.V"];
    const plain = counts.filter((_, index) => picture.R[index] === 0 || picture.R[index] === 1);
    expect(plain.length).toBeGreaterThan(30);
    expect(Math.max(...counts)).toBeGreaterThan(2 * Math.max(...plain));
    // Each sample is 0 or 1.
    counts.forEach((count, index) =>
      expect(picture.R[index] * count).toBeCloseTo(Math.round(picture.R[index] * count), 3),
    );
    expect(picture.R.reduce((sum, value) => sum + value) / 64).toBeCloseTo(1 - (Math.PI * 0.8 ** 2) / 4, 2);
  });
});

describe("a shadow catcher", () => {
  const CATCHER: Material = { type: "shadow-catcher" };
  const ground = place(SQUARE, CATCHER, at([0, 0, 0], 50));
  /** It hides a quarter of the sky from the origin, by the cosine. */
  const ball = place(SPHERE, matte(0.5), at([0, 0, 2]));
  const clear = { transparent: true, samples: 512, maxBounces: 3 };

  test("shows the sky behind it, less the share of light that is kept from it", async () => {
    expectColor(await render({ instances: [ground, ball], environment: evenSky(2), samples: 256 }), 1.5);
  });

  test.each([
    ["an even sky", { environment: evenSky(2) }, 0.25],
    ["a map", { environment: mapSky(2, 1, () => [2, 2, 2]) }, 0.25],
    ["no light", {}, 0],
    ["a sun and a lamp", { lights: [sun([0, 0, 1], 1, 0.1), lamp([4, 0, 3], 125)] }, 0.25],
  ])("puts the shadow in alpha under %s", async (_, lighting, shadow) => {
    const picture = await render({ ...clear, ...lighting, instances: [ground, ball] });
    expectColor(picture, 0);
    expectMean(picture.A, shadow, { slack: 5e-3 });
    const open = await render({ ...clear, ...lighting, instances: [ground, ball], camera: probeFloor(45, 45) });
    expect(average(open.A)).toBeLessThan(1e-3);
  });

  test.each([
    ["square", SQUARE],
    ["sphere", SPHERE],
    ["box", cube()],
  ])("has no shadow from a glowing %s itself", async (_, shape) => {
    const light = place(shape, glowing(5), chain(at([0, 0, 3]), scaling([2, 2, 1])));
    expect(average((await render({ ...clear, instances: [ground, light] })).A)).toBeLessThan(1e-3);
  });

  test("casts no shadow, and does not show in a mirror", async () => {
    const scene = { ...clear, environment: evenSky(1), camera: probe([0, 0, 0.5], [0, 0, 2]) };
    expectColor(await render({ ...scene, instances: [ground, ball] }), 0.5);
    const picture = await render({
      ...scene,
      instances: [ground, { ...ball, parts: [{ shape: SPHERE, material: MIRROR }] }],
    });
    expectColor(picture, 1);
    expectMean(picture.A, 1);
  });
});
