import { IDENTITY } from "@rayfarm/scene/math";
import { encodeGrid } from "../packages/scene/src/voxels/file.js";
import { leavesOfBox } from "../packages/scene/src/voxels/grid.js";
import { CliSandbox } from "../test/cli/sandbox.js";
import type { Benchmark } from "./benchmark.js";
import { printTable, type Table } from "./tracer/figures.js";
import { render } from "./tracer/runs.js";
import { subjectOf } from "./tracer/subjects.js";

/** A ball of rippling smoke, the same at every resolution. */
function smokeOf(side: number): Buffer {
  const place = (index: number): number => (2 * (Math.floor(index) % side) + 1) / side - 1;
  const leaves = leavesOfBox([side, side, side], 1, (voxel) => {
    const [x, y, z] = [place(voxel), place(voxel / side), place(voxel / side / side)];
    return Math.max(0, 1 - x * x - y * y - z * z) * 6 * (1 + Math.sin(9 * x) * Math.sin(9 * y + 5 * z));
  });
  return encodeGrid({ channels: 1, toObject: IDENTITY, leaves });
}

const nodes = { grid: { type: "voxel-grid", file: "smoke.bin" }, out: { type: "volume-principled", density: "grid" } };
const SCENE = { objects: [{ type: "box", material: { type: "nodes", nodes, volume: "out" } }] };

export default {
  description: "time and memory for a voxel grid (goal: ten times the voxels cost at most ten times)",
  async run({ quick }) {
    const [sandbox, table]: [CliSandbox, Table] = [new CliSandbox(), {}];
    try {
      sandbox.write("smoke.json", JSON.stringify(SCENE));
      for (const side of quick ? [100, 216] : [100, 216, 464]) {
        sandbox.write("smoke.bin", smokeOf(side));
        const run = await render(sandbox, await subjectOf(sandbox.path("smoke.json"), 128), {
          samples: 16,
          threads: 1,
        });
        table[`${side}³ voxels`] = { time: run.wallSeconds, "CPU time": run.cpuSeconds, "peak memory": run.peakMiB };
      }
    } finally {
      await sandbox.close();
    }
    console.log("The whole command at 16 samples, in seconds and MiB:");
    printTable(table);
  },
} satisfies Benchmark;
