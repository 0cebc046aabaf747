import { basename } from "node:path";
import { createRenderer, type Rect, type Tile } from "@rayfarm/core";
import { Denoiser } from "@rayfarm/denoise";
import { areaOf, rectOf, stitch } from "@rayfarm/image";
import { renderFrame, Tracer, usableThreads, withSettings } from "@rayfarm/render";
import { localSource, openScene, type Scene } from "@rayfarm/scene";
import type { Benchmark } from "./benchmark.js";
import { GENERATED_SCENES } from "./denoise-scenes.js";

const SAMPLES = 16;
const FULL_HD = { width: 1920, height: 1080 };

const colorsOf = (tile: Tile): Float32Array => stitch(tile.rect, 3, [tile]).pixels;
const sumOf = (values: Float32Array): number => values.reduce((sum, value) => sum + value, 0);
const rounded = (value: number): number => Number(value.toPrecision(3));

/**
 * The mean of (x − truth)² / (truth² + 0.01). The product of the differences from two independent references leaves
 * their own noise out, which would otherwise hide most of a good result.
 */
function relativeSquaredError(colors: Float32Array, [a, b]: Float32Array[]): number {
  return sumOf(colors.map((x, i) => ((x - a[i]) * (x - b[i])) / (((a[i] + b[i]) / 2) ** 2 + 0.01))) / colors.length;
}

/** The errors on a crop from the middle of a 1080p frame, and the shift of a small whole frame's mean. */
async function measureQuality(tracer: Tracer, scene: Scene, quick: boolean): Promise<Record<string, number>> {
  const render = async (changes: Partial<Scene["render"]>, region?: Rect, isPreview = false): Promise<Float32Array> => {
    const changed = withSettings(scene, { ...FULL_HD, samples: SAMPLES, noise: undefined, denoise: false, ...changes });
    const picture = await renderFrame(tracer, changed, scene.firstFrame, { region, isPreview });
    return colorsOf(await picture.read(region ?? rectOf(changed.render)));
  };
  const [side, samples] = quick ? [32, 64] : [192, 512];
  const crop = { x: (FULL_HD.width - side) / 2, y: (FULL_HD.height - side) / 2, width: side, height: side };
  const references = [await render({ samples, seed: 1 }, crop), await render({ samples, seed: 2 }, crop)];
  const errorOf = async (denoise: boolean, isPreview = false): Promise<number> =>
    relativeSquaredError(await render({ denoise, seed: 0 }, crop, isPreview), references);
  const [noisy, standard, small] = [await errorOf(false), await errorOf(true), await errorOf(true, true)];
  const whole = quick ? { width: 96, height: 54 } : { width: 480, height: 270 };
  const shift = sumOf(await render({ ...whole, denoise: true })) / sumOf(await render(whole)) - 1;
  return {
    "noisy error": rounded(noisy),
    "times less, standard": rounded(noisy / standard),
    "times less, small": rounded(noisy / small),
    "mean shift, %": rounded(100 * shift),
  };
}

/** The network takes as long on any picture, so this one is random. */
async function measureSpeed(threads: number, rect: Rect): Promise<Record<string, Record<string, number>>> {
  const noisy = { rect, pixels: stitch(rect, 10).pixels.map(() => Math.random()) };
  const renderer = createRenderer({ threads });
  try {
    const denoiser = new Denoiser(renderer.threads);
    const rows: Record<string, Record<string, number>> = {};
    for (const weights of ["standard", "small"] as const) {
      const settings = { picture: rect, weights, scale: 1, transparent: false };
      // The first call loads the weights.
      await denoiser.denoise(noisy, { ...rect, width: 1, height: 1 }, settings);
      const [startedAt, before] = [performance.now(), process.cpuUsage()];
      await denoiser.denoise(noisy, rect, settings);
      const { user, system } = process.cpuUsage(before);
      rows[`${weights}, ${threads} ${threads === 1 ? "thread" : "threads"}`] = {
        "CPU s per megapixel": rounded((user + system) / areaOf(rect)),
        "wall s per megapixel": rounded(((performance.now() - startedAt) * 1000) / areaOf(rect)),
      };
    }
    return rows;
  } finally {
    await renderer.close();
  }
}

export default {
  description: `the denoiser's speed, and how far it cuts the error of ${SAMPLES} samples (takes scene files)`,
  async run({ quick, args }) {
    const frame = rectOf(quick ? { width: 256, height: 144 } : FULL_HD);
    const speeds = {};
    for (const threads of new Set([1, 2, usableThreads()])) Object.assign(speeds, await measureSpeed(threads, frame));
    console.table(speeds);
    console.log("Goals: 4 CPU s per megapixel, 2 with the small weights, and two threads 1.85 times as fast as one.");

    const sources =
      args.length > 0 ? args.map((file) => [basename(file), file] as const) : Object.entries(GENERATED_SCENES);
    const tracer = new Tracer({ threads: usableThreads() });
    try {
      const rows: Record<string, object> = {};
      for (const [name, source] of sources) {
        rows[name] = await measureQuality(tracer, await openScene(localSource(source)), quick);
      }
      console.table(rows);
      console.log("Goal: no mean shifts by more than 3%.");
    } finally {
      await tracer.close();
    }
  },
} satisfies Benchmark;
