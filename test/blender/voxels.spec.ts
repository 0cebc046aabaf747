import { expect, test, type TestContext } from "vitest";
import { readExr } from "../cli/helpers.js";
import { blenderSandbox, makeShot } from "./helpers.js";
import { HEIGHT, levelsOf, WIDTH } from "./levels.js";

/** Debian's Blender 4.3 crashes as soon as it evaluates a fluid. */
function orSkip({ skip }: TestContext, made: Promise<string>): Promise<string> {
  return made.catch((error: Error) => {
    if (error.message.includes("PyImport_AppendInittab")) skip("This Blender cannot run its own fluid solver.");
    throw error;
  });
}

test.for(["False", "True"])("smoke is where its source is, and all there, with noise=%s", async (noise, context) => {
  const sandbox = blenderSandbox();
  const printed = await orSkip(context, makeShot(sandbox, `glowing_smoke(${noise})`));
  const { warnings } = await sandbox.json("render shot.blend --threads 1 -o ours.exr");
  expect(warnings).toEqual([]);
  const red = [...readExr(sandbox.read("ours.exr"))].filter((_, i) => i % 3 === 0);
  const total = (weight: (x: number, y: number) => number) =>
    red.reduce(
      (sum, light, i) =>
        sum +
        (light / 64) * weight(((i % WIDTH) + 0.5 - WIDTH / 2) / 8, (HEIGHT / 2 - 0.5 - Math.floor(i / WIDTH)) / 8),
      0,
    );
  const light = total(() => 1);
  expect(light / Number(/integral (\S+)/.exec(printed)?.[1])).toBeCloseTo(1, 1);
  expect(Math.hypot(total((x) => x) / light - 1.3, total((_, y) => y) / light + 0.5)).toBeLessThan(0.08);
});

test("smoke that is not baked is named", async (context) => {
  const sandbox = blenderSandbox();
  await orSkip(context, makeShot(sandbox, "lit_table(1); plume(None); bpy.context.view_layer.update()"));
  const { warnings } = await sandbox.json("render shot.blend --threads 1 -o ours.exr");
  expect(warnings).toEqual([expect.stringMatching(/smoke of the object "Cube" is left out: .* bake it/)]);
});

test("a volume object looks as the same medium from nodes does in Cycles, if Blender has OpenVDB", async () => {
  const sandbox = blenderSandbox();
  const printed = await makeShot(
    sandbox,
    "embers(False); print('VDB', bpy.app.build_options.openvdb)",
    "render_with_cycles()",
  );
  const hasVdb = printed.includes("VDB True");
  await makeShot(sandbox, hasVdb ? "embers(True)" : "lit_table(1); add('Embers', bpy.data.volumes.new('Embers'))");
  const { warnings } = await sandbox.json("render shot.blend --threads 1 -o ours.exr");
  if (!hasVdb) return expect(warnings).toEqual([expect.stringMatching(/"Embers" is left out: .* without OpenVDB/)]);
  const [theirs, ours] = [levelsOf(sandbox.read("cycles.exr")), levelsOf(sandbox.read("ours.exr"))];
  expect(Math.max(...ours.map((level, i) => Math.abs(level - theirs[i])))).toBeLessThan(8);
});
