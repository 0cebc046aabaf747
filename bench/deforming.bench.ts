import { join } from "node:path";
import { CliSandbox, RAYFARM } from "../test/cli/sandbox.js";
import type { Benchmark } from "./benchmark.js";
import { printTable, type Table } from "./tracer/figures.js";
import { measure, PICTURE } from "./tracer/runs.js";

const EXAMPLES = join(import.meta.dirname, "../examples");

export default {
  description: "what dicing costs as the picture grows, and what blurring skins costs beside a sharp frame",
  async run({ quick }) {
    const table: Table = {};
    const sandbox = new CliSandbox();
    const cost = async (name: string, example: string, options: string): Promise<void> => {
      const words = [join(EXAMPLES, example), ...options.split(" "), "--threads", "1", "-o", PICTURE];
      const { cpuSeconds, peakMiB } = await measure(sandbox, [process.execPath, RAYFARM, "render", ...words]);
      table[name] = { "CPU seconds": cpuSeconds, MiB: peakMiB };
    };
    try {
      for (const size of quick ? ["64x36", "192x108"] : ["608x342", "1920x1080"]) {
        await cost(`displaced, ${size}, 1 sample`, "displacement.yaml", `--size ${size} --samples 1`);
      }
      for (const shutter of [0, 0.1, 1]) {
        const size = quick ? "32x18" : "480x270";
        await cost(
          `skins, shutter ${shutter}`,
          "deforming-blur.yaml",
          `--size ${size} --samples 32 --shutter ${shutter}`,
        );
      }
    } finally {
      await sandbox.close();
    }
    printTable(table);
  },
} satisfies Benchmark;
