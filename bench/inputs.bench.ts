import { CliSandbox } from "../test/cli/sandbox.js";
import { glb, gltf, obj, ply, stl, torus } from "../test/cli/models.js";
import type { Benchmark } from "./benchmark.js";
import { mebibytesOf, medianSeconds } from "./commands/timing.js";

/** A hundredth as many balls as a model has triangles. */
function balls(triangles: number): object[] {
  return Array.from({ length: triangles / 100 }, (_, i) => ({
    type: "sphere",
    center: [i % 100, 0, Math.floor(i / 100)],
    radius: 0.4,
    material: { type: "lambertian", color: [(i % 7) / 7, (i % 5) / 5, (i % 3) / 3] },
  }));
}

function yamlOf(objects: object[]): string {
  return `objects:\n${objects.map((object) => `  - ${JSON.stringify(object).replace(/"(\w+)":/g, "$1: ")}\n`).join("")}`;
}

export default {
  description: "each input format, small and ten times the usual size: to check it, and to a first tiny picture",
  async run({ quick }) {
    const rows = [];
    for (const triangles of quick ? [2000] : [2000, 200_000, 2_000_000]) {
      const mesh = torus(triangles);
      const objects = balls(triangles);
      const models = { glb: await glb(mesh), gltf: await gltf(mesh), obj: obj(mesh), ply: ply(mesh), stl: stl(mesh) };
      for (const [format, content] of Object.entries({ ...models, json: { objects }, yaml: yamlOf(objects) })) {
        const file = `input.${format}`;
        const sandbox = new CliSandbox({ [file]: content });
        const time = (line: string): Promise<number> => medianSeconds(quick ? 1 : 3, () => sandbox.run(line));
        try {
          rows.push({
            format,
            holds: format in models ? `${triangles} triangles` : `${objects.length} spheres`,
            MiB: mebibytesOf(sandbox, file),
            "check s": await time(`check ${file}`),
            "render s": await time(`render ${file} --size 64x64 --samples 1 -o a.png`),
          });
        } finally {
          await sandbox.close();
        }
      }
    }
    console.table(rows);
  },
} satisfies Benchmark;
