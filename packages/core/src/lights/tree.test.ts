/** The tree's choice is nearly in proportion to what each light gives, whichever way they face. */
import { bool, compileColumns, type Float, int, vec3 } from "@rayfarm/jit";
import { expect, test } from "vitest";
import { FrameLoader } from "../frame-loader.js";
import { StagedScene } from "../integrator/scene.js";
import { Heap } from "../runtime/heap.js";
import { Pool } from "../runtime/pool.js";
import { at, frameOf, type FrameParts, glowing, matte, place } from "../testing/frames.js";
import { areaLight } from "../testing/lights.js";
import { facetedBall, randomSource, SPHERE } from "../testing/shapes.js";

/** The only body that stays still, which keeps the tracer's origin at the scene's. */
const ANCHOR = place(SPHERE, matte(0.5), at([0, 0, 0], 1e-3));
const COUNT = 1 << 14;

/** The mean and the relative variance of single samples of the irradiance at the origin. */
async function irradianceFrom({ instances = [], lights = [] }: FrameParts) {
  const heap = new Heap();
  const frame = frameOf({ lights, instances: [ANCHOR, ...instances.map((each) => ({ ...each, animated: true }))] });
  const scene = new StagedScene(await new FrameLoader(heap, new Pool(heap.memory, 1)).load(frame, "both"));
  const stage = (x: Float, y: Float, z: Float) => {
    const [position, normal] = [vec3(0), vec3(0, 0, 1)].map((vector) => vector.map((part) => part.spread()));
    const receiver = { position, normal, transmits: bool(false), depth: int(0), time: undefined };
    const { direction, weight } = scene.lightGroups[0].sample(receiver, vec3(x, y, z));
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
