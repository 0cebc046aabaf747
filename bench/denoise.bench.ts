import { basename } from "node:path";
import { channelsOf, type Tile } from "@rayfarm/core/tile";
import { areaOf, rectOf } from "@rayfarm/image";
import { Tracer, usableThreads, withSettings } from "@rayfarm/render";
import { localSource, openScene, type Scene } from "@rayfarm/scene";
import type { Benchmark } from "./benchmark.js";
import { GENERATED_SCENES } from "./denoise-scenes.js";

const SAMPLES = 16;
const CHANNELS = channelsOf({ passes: true, denoise: true }).length;

/**
 * The mean of (x − truth)² / (truth² + 0.01). The product of the differences from two independent references leaves
 * their own noise out, which would otherwise hide most of a good result.
 */
function relativeSquaredError({ pixels, rect }: Tile, [a, b]: Tile[]): number {
  let sum = 0;
  for (let i = 0; i < pixels.length; i++) {
    if (i % CHANNELS >= 3) continue;
    const truth = (a.pixels[i] + b.pixels[i]) / 2;
    sum += ((pixels[i] - a.pixels[i]) * (pixels[i] - b.pixels[i])) / (truth * truth + 0.01);
  }
  return sum / (3 * areaOf(rect));
}

function shrunk(scene: Scene, side: number): Scene {
  const { width, height } = scene.render;
  const scale = Math.min(1, side / Math.max(width, height));
  const size = { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
  return withSettings(scene, { ...size, passes: true, noise: undefined });
}

export default {
  description: `how far denoising cuts the error of ${SAMPLES} samples, and its time on one thread (takes scene files)`,
  async run({ quick, args }) {
    const [side, referenceSamples] = quick ? [64, 32] : [320, 512];
    const sources =
      args.length > 0 ? args.map((file) => [basename(file), file] as const) : Object.entries(GENERATED_SCENES);
    const [tracer, oneThread] = [new Tracer({ threads: usableThreads() }), new Tracer({ threads: 1 })];
    try {
      const rows = [];
      for (const [name, source] of sources) {
        const scene = shrunk(await openScene(localSource(source)), side);
        const rect = rectOf(scene.render);
        const render = (samples: number, seed: number): Promise<Tile> =>
          tracer.trace(withSettings(scene, { samples, seed }), 1, rect);
        const references = [await render(referenceSamples, 1), await render(referenceSamples, 2)];
        const noisy = await render(SAMPLES, 0);

        // The first call compiles the kernel.
        await oneThread.run(
          scene,
          { kind: "denoise", frame: 1, rect: { ...rect, width: 1, height: 1 } },
          { input: noisy },
        );
        const start = performance.now();
        const clean = await oneThread.run(scene, { kind: "denoise", frame: 1, rect }, { input: noisy });
        const secondsPerMegapixel = ((performance.now() - start) * 1000) / areaOf(rect);
        const [before, after] = [noisy, clean].map((tile) => relativeSquaredError(tile, references));
        rows.push({ name, before, after, gain: before / after, secondsPerMegapixel });
      }
      console.table(
        rows.map(({ name, ...figures }) => ({
          name,
          ...Object.fromEntries(Object.entries(figures).map(([key, value]) => [key, Number(value.toPrecision(3))])),
        })),
      );
      const gain = Math.exp(rows.reduce((sum, row) => sum + Math.log(row.gain), 0) / rows.length);
      const slowest = Math.max(...rows.map((row) => row.secondsPerMegapixel));
      console.log(`Relative squared error falls ${gain.toFixed(1)} times, by geometric mean (goal: 4).`);
      console.log(`One thread takes at most ${slowest.toFixed(2)} s per megapixel (goal: 3).`);
    } finally {
      await Promise.all([tracer.close(), oneThread.close()]);
    }
  },
} satisfies Benchmark;
