/** The tree's choice is nearly in proportion to what each light gives, whichever way they face. */
import { compileColumns, type Float, vec3 } from "@rayfarm/jit";
import { expect, test } from "vitest";
import { at, type FrameParts, glowing, place } from "../testing/frames.js";
import { areaLight } from "../testing/lights.js";
import { facetedBall, randomSource } from "../testing/shapes.js";
import { receiver, stageLights } from "../testing/staged-lights.js";

const COUNT = 1 << 14;

/** The mean and the relative variance of single samples of the irradiance at the origin. */
async function irradianceFrom(parts: FrameParts) {
  const { heap, scene } = await stageLights(parts);
  const stage = (x: Float, y: Float, z: Float) => {
    const { direction, weight } = scene.lightGroups[0].sample(receiver(), vec3(x, y, z));
    return [weight.x.mul(direction.z.max(0)).max(0)];
  };
  const random = randomSource(77);
  const numbers = [0, 1, 2].map(() => Array.from({ length: COUNT }, random.number));
  const [samples] = compileColumns(stage, 3, heap.memory)(...numbers);
  const mean = samples.reduce((sum, each) => sum + each, 0) / COUNT;
  return { mean, variance: samples.reduce((sum, each) => sum + (each / mean - 1) ** 2, 0) / COUNT };
}

test("the far side of a bulb gets few samples", async () => {
  const { mean, variance } = await irradianceFrom({ instances: [place(facetedBall(8), glowing(1), at([0, 0, 20]))] });
  expect(mean / (Math.PI / 20 ** 2)).toBeCloseTo(1, 1);
  // A choice by power alone has 5/3.
  expect(variance).toBeLessThan(0.25);
});

test("area lights that face away get few samples", async () => {
  const lights = Array.from({ length: 16 }, (_, index) =>
    areaLight([index % 4, index >> 2, 100], [0.5, 0.5], index === 5 ? {} : { direction: [0, 0, 1] }),
  );
  const { mean, variance } = await irradianceFrom({ lights });
  expect(mean / (0.25 / 100 ** 2)).toBeCloseTo(1, 1);
  // By power alone: 15.
  expect(variance).toBeLessThan(4);
});

test("inside a dome, whose faces all look outward, none is slighted", async () => {
  const { mean, variance } = await irradianceFrom({ instances: [place(facetedBall(8), glowing(1), at([1, 0, 0], 5))] });
  expect(mean / Math.PI).toBeCloseTo(1, 1);
  expect(variance).toBeLessThan(1);
});
