import { resolve } from "node:path";
import { usableThreads } from "@rayfarm/render";
import { CliSandbox } from "../test/cli/sandbox.js";
import type { Benchmark } from "./benchmark.js";
import { measurable, printTable, type Table } from "./tracer/figures.js";
import { readArguments, render, type Run } from "./tracer/runs.js";
import { denseMesh, instancedBalls, writeScene } from "./tracer/scenes.js";
import { subjectOf } from "./tracer/subjects.js";

const KINDS = [
  { unit: "triangles", full: 10_000_000, generate: denseMesh },
  { unit: "instances", full: 100_000, generate: instancedBalls },
];

const columnsOf = (figure: (key: Exclude<keyof Run, "pixels">) => number): Table[string] => ({
  time: figure("wallSeconds"),
  "CPU time": figure("cpuSeconds"),
  "peak memory": figure("peakMiB"),
});

export default {
  description: "time and memory for huge scenes, beside a tenth of their size (takes scenes, --side, --samples)",
  async run({ quick, args }) {
    const { scenes, side, samples } = readArguments(args, { side: quick ? 64 : 320, samples: 4 });
    const [costs, ratios]: Table[] = [{}, {}];
    const sandbox = new CliSandbox();
    const cost = async (name: string, file: string): Promise<Run> => {
      const run = await render(sandbox, await subjectOf(file, side), { samples, threads: usableThreads() });
      costs[name] = columnsOf((key) => run[key]);
      return run;
    };
    try {
      for (const scene of scenes) await cost(scene, resolve(scene));
      for (const { unit, full, generate } of scenes.length > 0 ? [] : KINDS) {
        const at = (count: number): Promise<Run> =>
          cost(`${count.toLocaleString("en-US")} ${unit}`, writeScene(sandbox, unit, generate(count)));
        const count = quick ? full / 100 : full;
        const [least, tenth, whole] = [await at(16), await at(count / 10), await at(count)];
        ratios[`${unit}, whole process`] = columnsOf((key) => whole[key] / tenth[key]);
        // Fixed costs would hide growth that is worse than linear.
        ratios[`${unit}, less the smallest scene`] = columnsOf(
          (key) => (whole[key] - least[key]) / measurable(tenth[key] - least[key]),
        );
      }
    } finally {
      await sandbox.close();
    }
    console.log(`To load and render, in seconds and MiB, on ${usableThreads()} threads:`);
    printTable(costs);
    if (scenes.length > 0) return;
    console.log("Full size over a tenth of it (goal: about 10 at most):");
    printTable(ratios);
  },
} satisfies Benchmark;
