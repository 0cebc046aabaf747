import { join } from "node:path";
import * as jit from "@rayfarm/jit";
import { askBlender } from "../packages/core/scripts/node-cards.js";
import { stageNode } from "../packages/core/src/nodes/testing/evaluate-node.js";
import type { NodeCase } from "../packages/core/src/nodes/testing/node-case.js";
import type { Benchmark } from "./benchmark.js";
import { measurable, printTable, summarize, type Table } from "./tracer/figures.js";

interface Texture {
  node: NodeCase["node"];
  output: string;
  /** For each pixel: fewer for the slow ones. */
  samples: number;
}

const noise = (settings: object, output = "fac"): Texture => ({
  node: { type: "tex-noise", ...settings },
  output,
  samples: 8,
});
const voronoi = (settings: object, output = "distance", samples = 4): Texture => ({
  node: { type: "tex-voronoi", ...settings },
  output,
  samples,
});

const TEXTURES: Record<string, Texture> = {
  noise: noise({}),
  "noise, colour": noise({}, "color"),
  "noise, detail 15, distorted": { ...noise({ detail: 15, distortion: 0.5 }), samples: 2 },
  "noise 2D": noise({ noiseDimensions: "2d" }),
  "noise 4D": noise({ noiseDimensions: "4d" }),
  "ridged noise": noise({ noiseType: "ridged-multifractal" }),
  voronoi: voronoi({}),
  "voronoi, colour": voronoi({}, "color"),
  "voronoi 2D": voronoi({ voronoiDimensions: "2d" }),
  "voronoi 4D": voronoi({ voronoiDimensions: "4d" }, "distance", 2),
  "voronoi F2": voronoi({ feature: "f2" }),
  "voronoi, smooth": voronoi({ feature: "smooth-f1" }, "distance", 1),
  "voronoi, edges": voronoi({ feature: "distance-to-edge" }, "distance", 2),
  "voronoi, Minkowski": voronoi({ distance: "minkowski" }, "distance", 1),
  "wave, distorted": { node: { type: "tex-wave", distortion: 2 }, output: "fac", samples: 8 },
  magic: { node: { type: "tex-magic" }, output: "color", samples: 8 },
  brick: { node: { type: "tex-brick" }, output: "color", samples: 16 },
  gabor: { node: { type: "tex-gabor" }, output: "value", samples: 1 },
  "gabor 3D": { node: { type: "tex-gabor", gaborType: "3d" }, output: "value", samples: 1 },
};

/** Of each texture on the card. */
const COPIES = 8;

/** Nanoseconds of CPU time for one look-up, less what Cycles takes for a gradient, which is next to no work. */
function timeCycles(blender: string, textures: Texture[], side: number): { major: number; times: number[] } {
  const gradient = (samples: number): Texture => ({ node: { type: "tex-gradient" }, output: "fac", samples });
  const jobs = [gradient(1), ...textures.flatMap((texture) => [gradient(texture.samples), texture])];
  const script = join(import.meta.dirname, "nodes/cycles.py");
  const answer = askBlender(blender, script, { textures: jobs, side, copies: COPIES });
  const { major, seconds } = answer as { major: number; seconds: number[] };
  const times = textures.map(
    ({ samples }, index) =>
      (1e9 * measurable(seconds[2 * index + 2] - seconds[2 * index + 1])) / (side * side * samples * COPIES),
  );
  return { major, times };
}

/** The four lanes lie within `reach` of one another: in one pixel for camera rays, and anywhere after a bounce. */
function timeRayfarm({ node, output, samples }: Texture, side: number, reach: number): number {
  const module = new jit.Module();
  module.define("run", ["int"], (count) => {
    const total = jit.variable(jit.vec3(0));
    const random = jit.variable(jit.intLanes(1, 0x2545f491, 0x4f6cdd1d, 0x7feb352d));
    const next = (): jit.Float => {
      random.update((last) => last.mul(1664525).add(1013904223));
      return random
        .get()
        .shr(8)
        .toFloat()
        .mul(reach / (1 << 24));
    };
    jit.forRange(0, count, 1, (index) => {
      const rows = index.toFloat().div(side);
      const sheets = rows.div(side);
      const vector = jit.vec3(
        rows.sub(rows.floor()).add(next()),
        sheets.sub(sheets.floor()).add(next()),
        sheets.floor().mul(0.37),
      );
      total.update((sum) => sum.add(stageNode(node, { vector }, [output])[0]));
    });
    return [jit.lane(total.get().sum(), 0)];
  });
  const { run } = jit.instantiate(jit.compile(module), jit.createMemory());
  const count = side * side * samples * COPIES;
  const start = process.cpuUsage();
  run(count);
  return (1000 * process.cpuUsage(start).user) / (count * jit.LANES);
}

export default {
  description: "CPU time for a look-up of each procedural texture, beside Cycles' (takes parts of names)",
  run({ quick, args }) {
    const blender = process.env.RAYFARM_BLENDER;
    const side = quick ? 16 : 128;
    const chosen = Object.entries(TEXTURES).filter(
      ([name]) => args.length === 0 || args.some((part) => name.includes(part)),
    );
    const cycles =
      blender === undefined
        ? undefined
        : timeCycles(
            blender,
            chosen.map(([, texture]) => texture),
            side,
          );
    const table: Table = {};
    chosen.forEach(([name, texture], index) => {
      const node = { ...texture.node, hash: cycles?.major === 4 ? "jenkins" : "pcg" };
      const [together, scattered] = [1 / side, 1].map((reach) => timeRayfarm({ ...texture, node }, side, reach));
      const theirs = cycles?.times[index];
      table[name] = {
        "in one pixel, ns": together,
        "scattered, ns": scattered,
        ...(theirs !== undefined && { "Cycles, ns": theirs, "scattered x": theirs / scattered }),
      };
    });
    printTable(table);
    if (cycles === undefined) console.log("Set RAYFARM_BLENDER to Blender's path to compare with Cycles.");
    else summarize("Speed-up over Cycles for scattered points", table, "scattered x", "above 1");
    return Promise.resolve();
  },
} satisfies Benchmark;
