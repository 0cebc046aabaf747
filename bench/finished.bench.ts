import { usableThreads } from "@rayfarm/render";
import { CliSandbox, RAYFARM } from "../test/cli/sandbox.js";
import type { Benchmark } from "./benchmark.js";
import { printTable, type Table } from "./tracer/figures.js";
import { measure, PICTURE, readArguments } from "./tracer/runs.js";
import { subjectsOf } from "./tracer/subjects.js";

export default {
  description:
    "the time to a finished 1080p frame on all threads, without and with --denoise (takes scenes, --samples)",
  async run({ quick, args }) {
    const { scenes, samples } = readArguments(args, { samples: 16 });
    const [width, height] = quick ? [256, 144] : [1920, 1080];
    const table: Table = {};
    const sandbox = new CliSandbox();
    try {
      for (const { name, file } of await subjectsOf(sandbox, scenes, width, quick)) {
        const options = ["--size", `${width}x${height}`, "--samples", String(samples), "--frames", "1", "-o", PICTURE];
        const command = [process.execPath, RAYFARM, "render", file, ...options];
        const noisy = await measure(sandbox, [...command, "--no-denoise"]);
        const finished = await measure(sandbox, [...command, "--denoise"]);
        table[name] = { "noisy s": noisy.wallSeconds, "denoised s": finished.wallSeconds, MiB: finished.peakMiB };
      }
    } finally {
      await sandbox.close();
    }
    console.log(`Whole commands, with ${samples} samples on ${usableThreads()} threads:`);
    printTable(table);
  },
} satisfies Benchmark;
