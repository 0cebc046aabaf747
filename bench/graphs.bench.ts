import { CliSandbox } from "../test/cli/sandbox.js";
import type { Benchmark } from "./benchmark.js";
import { printTable, type Table } from "./tracer/figures.js";
import { render } from "./tracer/runs.js";
import { subjectOf } from "./tracer/subjects.js";

type Node = Record<string, unknown>;

/** Two textures, a few converters, perhaps a bump, and one shader or a mix of two. Hardly any two have one shape. */
function randomGraph(random: () => number): object {
  const pick = <T>(choices: T[]): T => choices[Math.floor(random() * choices.length)];
  const color = (): number[] => [random(), random(), random()];
  const nodes: Record<string, Node> = { at: { type: "tex-coord" } };
  const add = (node: Node): string => {
    const name = `n${Object.keys(nodes).length}`;
    nodes[name] = node;
    return name;
  };
  const texture = (): string =>
    add({
      type: `tex-${pick(["noise", "voronoi", "wave", "checker", "magic", "brick"])}`,
      scale: 1 + 9 * random(),
      vector: add({ type: "mapping", vector: pick(["at.object", "at.generated", "at.uv"]), rotation: color() }),
    });
  const step = (from: string): Node =>
    pick([
      {
        type: "math",
        operation: pick(["add", "multiply", "sine", "fract", "pingpong"]),
        value: from,
        value001: random(),
      },
      { type: "mix-rgb", blendType: pick(["mix", "overlay", "screen", "multiply"]), color1: from, color2: color() },
      { type: "hue-saturation", color: from, hue: random() },
      { type: "val-to-rgb", fac: from },
    ]);
  const [paint, mask] = [add(step(add(step(texture())))), add(step(texture()))];
  const normal = random() < 0.3 ? add({ type: "bump", height: mask, distance: 0.02 }) : undefined;
  const layers = { metallic: pick([0, 0, 1]), coatWeight: pick([0, 0, 1]), transmissionWeight: pick([0, 0, 0, 1]) };
  const shader = (): string =>
    add(
      random() < 0.6
        ? { type: "bsdf-principled", baseColor: paint, roughness: pick([mask, 0.4]), normal, ...layers }
        : { type: `bsdf-${pick(["diffuse", "anisotropic", "glass", "translucent", "transparent"])}`, color: paint },
    );
  const surface =
    random() < 0.6 ? shader() : add({ type: "mix-shader", fac: mask, shader: shader(), shader001: shader() });
  return { type: "nodes", nodes, surface };
}

function sceneOf(count: number): object {
  let state = 1;
  const random = (): number => (state = (state * 48271) % 2147483647) / 2147483647;
  const across = Math.ceil(Math.sqrt(count));
  const objects = Array.from({ length: count }, (_, index) => ({
    type: "box",
    center: [index % across, 0, Math.floor(index / across)],
    size: 0.8,
    material: randomGraph(random),
  }));
  return { objects };
}

export default {
  description: "time and memory to compile many different shader graphs (goal: 1,000 in 10 s and 1 GiB)",
  async run({ quick }) {
    const [sandbox, table]: [CliSandbox, Table] = [new CliSandbox(), {}];
    try {
      for (const count of quick ? [1, 40] : [1, 30, 100, 1000]) {
        sandbox.write("graphs.json", JSON.stringify(sceneOf(count)));
        const run = await render(sandbox, await subjectOf(sandbox.path("graphs.json"), 64), { samples: 1, threads: 1 });
        table[`${count.toLocaleString("en-US")} graphs`] = {
          time: run.wallSeconds,
          "CPU time": run.cpuSeconds,
          "peak memory": run.peakMiB,
        };
      }
    } finally {
      await sandbox.close();
    }
    console.log("The whole command at one sample, in seconds and MiB:");
    printTable(table);
  },
} satisfies Benchmark;
