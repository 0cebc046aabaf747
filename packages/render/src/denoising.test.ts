import { channelsOf, type Tile } from "@rayfarm/core/tile";
import { rectOf, stitch } from "@rayfarm/image";
import { localSource, openScene, type Scene, type SceneDescription } from "@rayfarm/scene";
import { afterAll, expect, test } from "vitest";
import { type FrameOptions, renderFrame, Tracer, withSettings } from "./index.js";

const tracer = new Tracer({ threads: 1 });
afterAll(() => tracer.close());

const RENDER = { width: 48, height: 32, samples: 8, maxBounces: 3, denoise: true };

function lampAndBall(intensity: number): Promise<Scene> {
  const description: SceneDescription = {
    render: RENDER,
    camera: { position: [0, 2, 4], lookAt: [0, 0.3, 0], fov: 30 },
    environment: { type: "color", color: 0 },
    objects: [
      { type: "quad", scale: 20, material: { type: "lambertian", color: 0.6 } },
      { type: "sphere", center: [0, 0.5, 0], radius: 0.5, material: { type: "lambertian", color: [0.7, 0.3, 0.2] } },
      { type: "quad", scale: 5, translate: [1, 3, 0], material: { type: "emissive", intensity } },
    ],
  };
  return openScene(localSource(description));
}

async function render(scene: Scene, options: FrameOptions = {}): Promise<Tile> {
  return (await renderFrame(tracer, scene, 1, options)).read(options.region ?? rectOf(scene.render));
}

const colorsOf = ({ pixels }: Tile) => pixels.filter((_, i) => i % 4 < 3);
const sumOf = (values: Float32Array) => values.reduce((sum, value) => sum + value, 0);

test.each([1e-3, 1, 1e3])("with a lamp of %f, the error falls and the mean stays", async (intensity) => {
  const scene = await lampAndBall(intensity);
  const rect = rectOf(scene.render);
  const traced = async (samples: number) =>
    colorsOf(stitch(rect, 4, [await tracer.trace(withSettings(scene, { samples }), 1, rect)]));
  const [truth, noisy, clean] = [await traced(256), await traced(8), colorsOf(await render(scene))];
  const errorOf = (colors: Float32Array) => sumOf(colors.map((value, i) => (value - truth[i]) ** 2));
  expect(errorOf(clean)).toBeLessThan(errorOf(noisy) / 2);
  expect(Math.abs(sumOf(clean) / sumOf(truth) - 1)).toBeLessThan(0.02);
});

test("a region equals a frame that is denoised in several squares, and a preview differs", async () => {
  const scene = withSettings(await lampAndBall(1), { width: 8, height: 2300, samples: 1 });
  const region = { x: 1, y: 1990, width: 5, height: 111 };
  const part = await render(scene, { region, bucket: 40 });
  expect(part).toEqual(stitch(region, 4, [await render(scene)]));
  expect(await render(scene, { region, isPreview: true })).not.toEqual(part);
});

test("the guides show a mirror and what it reflects, and the passes only the mirror", async () => {
  const scene = await openScene(
    localSource({
      render: { ...RENDER, passes: true },
      camera: { position: [0, 1, 1], lookAt: [0, 0, 0], fov: 10 },
      objects: [
        { type: "quad", scale: 2, material: { type: "metal", color: [1, 0.5, 1], fuzz: 0 } },
        {
          type: "box",
          scale: [9, 9, 1],
          translate: [0, 0, -2],
          material: { type: "lambertian", color: [0.2, 0.8, 0.6] },
        },
      ],
    }),
  );
  const { pixels } = await tracer.trace(scene, 1, { x: 24, y: 16, width: 1, height: 1 });
  const from = (first: "albedo.R" | "guide.R") =>
    Array.from(pixels.subarray(channelsOf(scene.render).indexOf(first)).slice(0, 6));
  const near = (values: number[]) => values.map((value) => expect.closeTo(value, 4));
  expect(from("albedo.R")).toEqual(near([1, 0.5, 1, 0, 1, 0]));
  expect(from("guide.R")).toEqual(near([0.6, 0.45, 0.8, 0, 0.5, 0.5]));
});

test("thin fog puts no noise into the guides, and its own is taken out of the sky", async () => {
  const scene = await openScene(
    localSource({
      render: { ...RENDER, samples: 16 },
      camera: { position: [0, 1, 3], lookAt: [0, 1, 0], fov: 60 },
      objects: [{ type: "quad", scale: 6, material: { type: "lambertian", color: 0.5 } }],
      fog: { density: 0.1, color: 0.9 },
    }),
  );
  const floor = await tracer.trace(scene, 1, { x: 16, y: 28, width: 16, height: 4 });
  for (let at = 4; at < floor.pixels.length; at += 10) expect(floor.pixels[at]).toBeCloseTo(0.5, 5);
  const region = { x: 16, y: 2, width: 16, height: 4 };
  expect(await render(scene, { region })).not.toEqual(stitch(region, 4, [await tracer.trace(scene, 1, region)]));
});
