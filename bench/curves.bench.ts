import { usableThreads } from "@rayfarm/render";
import { encodeArrays } from "../packages/scene/src/binary/arrays.js";
import { arraysOfCurves } from "../packages/scene/src/binary/curves.js";
import { CliSandbox } from "../test/cli/sandbox.js";
import type { Benchmark } from "./benchmark.js";
import { measurable, printTable, type Table } from "./tracer/figures.js";
import { readArguments, render, type Run } from "./tracer/runs.js";
import { subjectOf } from "./tracer/subjects.js";

/** A ball of drooping fur, or of dust if `size` is 1. The more there are, the thinner, so that they cover as much. */
function ballOf(count: number, size: number): Buffer {
  const points = new Float32Array(4 * count * size);
  const radius = size === 1 ? 0.5 / Math.sqrt(count) : Math.min(200 / count, 0.01);
  for (let strand = 0, at = 0; strand < count; strand++) {
    const [y, angle] = [1 - (2 * strand + 1) / count, strand * Math.PI * (3 - Math.sqrt(5))];
    const [x, z] = [Math.cos(angle), Math.sin(angle)].map((side) => side * Math.sqrt(1 - y * y));
    const [swayX, swayY, swayZ] = [2, 3, 7].map((prime) => 0.1 * (((strand * strand * Math.sqrt(prime)) % 1) - 0.5));
    for (let point = 0; point < size; point++, at += 4) {
      const t = size === 1 ? 0.9 : point / (size - 1);
      const out = 1 + 0.4 * t;
      points.set(
        [x * out + swayX * t, y * out + swayY * t - 0.15 * t * t, z * out + swayZ * t, radius * (1 - 0.8 * t)],
        at,
      );
    }
  }
  const starts = size === 1 ? undefined : new Uint32Array(count + 1).map((_, strand) => strand * size);
  return encodeArrays(arraysOfCurves({ points, starts }));
}

const KINDS = [
  { unit: "strands of 4 points", size: 4, full: 1_000_000 },
  { unit: "strands of 8 points", size: 8, full: 1_000_000 },
  { unit: "points", size: 1, full: 4_000_000 },
];

export default {
  description:
    "time and memory for a million strands and four million points, beside a tenth (takes --side, --samples)",
  async run({ quick, args }) {
    const { side, samples } = readArguments(args, { side: quick ? 32 : 256, samples: 8 });
    const [costs, ratios]: Table[] = [{}, {}];
    const sandbox = new CliSandbox();
    const cost = async (count: number, size: number): Promise<Record<string, number>> => {
      sandbox.write("ball.bin", ballOf(count, size));
      const ball = size === 1 ? { type: "points" } : { type: "curves", form: "ribbon", material: { type: "hair" } };
      sandbox.write("ball.json", {
        render: { width: 256, height: 256 },
        camera: { position: [0, 0, 6], fov: 30 },
        environment: { type: "color", color: 1 },
        objects: [{ type: "sphere" }, { ...ball, file: "ball.bin" }],
      });
      const run = async (pixels: number, each: number): Promise<Run> =>
        render(sandbox, await subjectOf(sandbox.path("ball.json"), pixels), {
          samples: each,
          threads: usableThreads(),
        });
      const [loaded, rendered] = [await run(4, 1), await run(side, samples)];
      return {
        "load time": loaded.wallSeconds,
        "load CPU time": loaded.cpuSeconds,
        "render CPU time": rendered.cpuSeconds,
        "peak memory": rendered.peakMiB,
      };
    };
    try {
      for (const { unit, size, full } of KINDS) {
        const counts = quick ? [full / 1000, full / 100] : [full / 10, full];
        const [tenth, whole] = [await cost(counts[0], size), await cost(counts[1], size)];
        [tenth, whole].forEach((row, index) => (costs[`${counts[index].toLocaleString("en-US")} ${unit}`] = row));
        ratios[unit] = Object.fromEntries(Object.keys(whole).map((key) => [key, whole[key] / measurable(tenth[key])]));
      }
    } finally {
      await sandbox.close();
    }
    console.log(
      `The whole command in seconds and MiB, on ${usableThreads()} threads (goal: a million strands load in 5 s and 1,024 MiB):`,
    );
    printTable(costs);
    console.log("Full size over a tenth of it (goal: about 10 at most):");
    printTable(ratios);
  },
} satisfies Benchmark;
