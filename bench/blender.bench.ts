import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { CliSandbox, RAYFARM } from "../test/cli/sandbox.js";
import type { Benchmark } from "./benchmark.js";

const KIT = JSON.stringify(fileURLToPath(new URL("../test/blender", import.meta.url)));
const FRAMES = 7;

/** Python that builds each scene, at a size from 0 to 1. */
const SCENES: Record<string, (size: number) => string> = {
  "a deforming mesh of 500,000 triangles": (size) => `
sheet = shape("grid", material=showing("TexCoord", "UV"), x_subdivisions=${500 * size}, y_subdivisions=${500 * size})
sheet.data.shade_smooth(); sheet.modifiers.new("Ripple", "WAVE")`,
  "100,000 moving instances": (size) => `
field = shape("grid", x_subdivisions=${400 * size}, y_subdivisions=${250 * size}); animate(field, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
graph, source = geometry_nodes(field)
graph("NodeGroupOutput", {0: graph("GeometryNodeInstanceOnPoints", {0: source, "Instance": graph("GeometryNodeMeshCube")})})`,
  "1,000 meshes with 200 materials, and a moving camera": (size) => `
paints = [surface(lambda graph: graph("BsdfPrincipled", {0: graph("TexNoise", {"Scale": i})})) for i in range(${200 * size})]
first = shape("monkey")
for i in range(${1000 * size}):
    mesh = add("Monkey", first.data.copy(), (i % 30, i // 30, 0)).data
    mesh.materials.append(paints[i % len(paints)]); mesh.vertices[0].co.x += i / 1000
animate(bpy.context.scene.camera, "location", {1: (0, 0, 11), 9: (1, 0, 11)})`,
};

/** A picture of 16 samples in all takes Cycles only its preparation. */
const TIME_CYCLES = `
import time
scene = bpy.context.scene; assign(scene.render, resolution_x=4, resolution_y=4); scene.cycles.samples = 1
bpy.ops.render.render(); start = time.process_time()
for frame in range(2, ${FRAMES + 1}): scene.frame_current = frame; bpy.ops.render.render()
print("seconds", (time.process_time() - start) / ${FRAMES - 1})`;

export default {
  description: "exporting a frame of a .blend beside Cycles' preparing it, in CPU seconds; needs RAYFARM_BLENDER",
  async run({ quick }) {
    const blender = process.env.RAYFARM_BLENDER;
    if (!blender) return console.log("Set RAYFARM_BLENDER to run this.");
    const rows: Record<string, Record<string, number>> = {};
    for (const [name, build] of Object.entries(SCENES)) {
      const sandbox = new CliSandbox({}, { RAYFARM_BLENDER: blender, TIMEFORMAT: "%U %S" });
      const run = (program: string, ...args: string[]): Promise<{ stdout: string; stderr: string }> =>
        promisify(execFile)(program, args, { cwd: sandbox.folder, env: sandbox.env });
      const exporting = async (frames: string): Promise<number> => {
        const { stderr } = await run(
          "bash",
          "-c",
          'time "$@" 2>/dev/null',
          "",
          process.execPath,
          RAYFARM,
          "export",
          "shot.blend",
          "-o",
          frames,
          "--frames",
          frames,
        );
        return stderr.split(" ").reduce((sum, seconds) => sum + Number(seconds), 0);
      };
      try {
        const prelude = `import sys; sys.path.insert(0, ${KIT})\nfrom kit import *\nfrom scenes import *\nstage()`;
        const { stdout } = await run(
          blender,
          "-b",
          "--factory-startup",
          "--python-expr",
          `${prelude}${build(quick ? 0.02 : 1)}\nsave()${TIME_CYCLES}`,
        );
        const [first, cached] = [await exporting("1"), await exporting("1")];
        sandbox.env.RAYFARM_HOME = sandbox.path("empty-cache");
        const several = await exporting(`1-${FRAMES}`);
        const figures = {
          first,
          cached,
          "each further": (several - first) / (FRAMES - 1),
          Cycles: Number(/seconds (\S+)/.exec(stdout)?.[1]),
        };
        rows[name] = Object.fromEntries(
          Object.entries(figures).map(([key, seconds]) => [key, Number(seconds.toFixed(2))]),
        );
      } finally {
        await sandbox.close();
      }
    }
    console.table(rows);
  },
} satisfies Benchmark;
