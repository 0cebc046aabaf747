import { Delivery } from "@rayfarm/api/outputs/delivery";
import { parsePattern } from "@rayfarm/api/outputs/patterns";
import { displayTransformOf, writeImage } from "@rayfarm/image";
import { renderFrame, Tracer, usableThreads } from "@rayfarm/render";
import { localSource, openScene } from "@rayfarm/scene";
import { CliSandbox } from "../test/cli/sandbox.js";
import { glb, torus } from "../test/cli/models.js";
import type { Benchmark } from "./benchmark.js";

const GOAL = "under 5%";

export default {
  description: "the share of a turntable's later frames outside tracing and encoding (takes a model's path)",
  async run({ quick, args: [model] }) {
    const sandbox = new CliSandbox(model ? {} : { "ring.glb": await glb(torus(quick ? 2000 : 500_000)) });
    const tracer = new Tracer({ threads: usableThreads() });
    try {
      const size = quick ? { width: 64, height: 64, samples: 4 } : { width: 512, height: 512, samples: 16 };
      const scene = await openScene(localSource(model ?? sandbox.path("ring.glb"), { ...size, turntable: 8 }));
      const subject = {
        label: "model",
        names: { name: "model" },
        frames: scene.frames,
        fps: scene.fps,
        transparent: false,
        output: scene.output,
      };
      const delivery = new Delivery([parsePattern(sandbox.path("####.png"))], subject, {});
      await delivery.survey(async () => "benchmark");
      const display = displayTransformOf(scene, 0);

      const rows = [];
      for (const frame of scene.frames) {
        const ms = { load: 0, trace: 0, encode: 0, total: 0 };
        const timed = async <T>(step: keyof typeof ms, work: () => Promise<T>): Promise<T> => {
          const start = performance.now();
          return work().finally(() => (ms[step] = Number((performance.now() - start).toFixed(1))));
        };
        await timed("total", async () => {
          await timed("load", () => tracer.load(scene, frame));
          const picture = await timed("trace", () => renderFrame(tracer, scene, frame));
          await delivery.save(delivery.missingStills(frame)[0], (path) =>
            timed("encode", () => writeImage(path, picture, { type: "png", depth: 8, display })),
          );
        });
        rows.push(ms);
      }
      console.log("Milliseconds for each frame:");
      console.table(rows);
      const later = rows.slice(1);
      const outside = later.reduce((sum, { total, trace, encode }) => sum + total - trace - encode, 0);
      const share = outside / later.reduce((sum, { total }) => sum + total, 0);
      console.log(`Later frames spend ${(100 * share).toFixed(1)}% outside tracing and encoding (goal: ${GOAL}).`);
    } finally {
      await Promise.all([tracer.close(), sandbox.close()]);
    }
  },
} satisfies Benchmark;
