import type { Material, Opacity } from "@rayfarm/scene/frame";
import { describe, expect, test } from "vitest";
import { at, evenSky, FLOOR, lamp, onFloor, overhead, place, probe, probeFloor, sun } from "../testing/frames.js";
import { imageTexture } from "../testing/images.js";
import { closeTo, deviation, expectColor, expectMean, useRenderer } from "../testing/pictures.js";
import { SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const veil = (opacity: Opacity, color = 0): Material => ({
  type: "unlit",
  color: { value: [color, color, color] },
  opacity,
});
const RAMP = imageTexture([[0, 102, 153, 255].map((alpha) => [9, 9, 9, alpha])], { srgb: true });
const alpha = { value: 1, texture: RAMP, channel: 3 } as const;

describe.each([false, true])("as an instance: %s", (animated) => {
  test.each([
    ["a mask", 0.5, [0, 0, 1, 1]],
    ["a blend", undefined, [0, 0.4, 0.6, 1]],
  ])("%s stops camera rays and shadow rays alike", async (_, cutoff, coverage) => {
    const instances = [FLOOR, place(SQUARE, veil({ alpha, cutoff }), at([0, 0, 1]), { animated })];
    for (const [index, covered] of coverage.entries()) {
      const x = index / 2 - 0.75;
      const scene = {
        instances,
        lights: [sun([0, 0, 1], 1), lamp([x, 0, 2], 4)],
        environment: evenSky(0),
        samples: 128,
      };
      const [below, above] = [
        await render({ ...scene, camera: probeFloor(x) }),
        await render({ ...scene, camera: probe([x, 0, 1.5], [x, 0, 0]) }),
      ];
      expectColor(below, onFloor(2 * (1 - covered)));
      expectColor(above, onFloor(2 * (1 - covered) * (1 - covered)), { scale: onFloor(2) });
    }
  });
});

test("a blend lands in alpha, times the vertices' alpha", async () => {
  const colors = Float32Array.from([0, 1, 2, 3].flatMap(() => [1, 0.5, 0, 0.5]));
  const instances = [place({ ...SQUARE, colors }, veil({ alpha: { value: 0.6 } }, 1))];
  const picture = await render({ instances, camera: overhead(), environment: evenSky(5), transparent: true });
  expectColor(picture, [0.3, 0.15, 0]);
  expectMean(picture.A, 0.3);
});

test("a mask is opaque at its cutoff", async () => {
  const instances = [place(SQUARE, veil({ alpha, cutoff: 1 }))];
  const { A } = await render({ instances, camera: overhead(), transparent: true });
  expect(A.slice(0, 8)).toEqual(closeTo([0, 0, 0, 0, 0, 0, 1, 1], 1));
});

describe("layers multiply, and passing one is no bounce", () => {
  const view = { camera: probe([0.3, 0.1, 9], [0.3, 0.1, 0]), environment: evenSky(1) };
  const layers = (count: number, value: number) =>
    Array.from({ length: count }, (_, i) => place(SQUARE, veil({ alpha: { value } }), at([0, 0, -i])));

  test("on both sides of a sphere", async () => {
    expectColor(await render({ ...view, instances: [place(SPHERE, veil({ alpha: { value: 0.3 } }))] }), 0.49);
  });

  test("thirty deep", async () => {
    expectColor(await render({ ...view, instances: layers(30, 0.02) }), Math.pow(0.98, 30));
  });

  test("whichever two they are, with no more noise than coins would give", async () => {
    const [near, far] = layers(2, 0.5);
    const noises = [];
    for (let between = 0; between < 150; between++) {
      const aside = Array.from({ length: between }, () => ({ ...near, transform: at([5, 0, 0]) }));
      noises.push(deviation((await render({ ...view, instances: [near, ...aside, far], samples: 128 })).R));
    }
    expect(Math.max(...noises)).toBeLessThan(2 * Math.sqrt((0.25 * 0.75) / 128));
  });
});
