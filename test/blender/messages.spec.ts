import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { readPng } from "../cli/helpers.js";
import type { CliSandbox } from "../cli/sandbox.js";
import { blenderSandbox, makeShot } from "./helpers.js";

async function refusal(sandbox: CliSandbox, line: string): Promise<string> {
  const { status, stderr } = await sandbox.attempt(line);
  expect(status).not.toBe(0);
  expect(stderr).not.toMatch(/\n\s+at |Traceback/);
  return stderr;
}

test("a file that is cut short, or is from a newer Blender, is refused with its cure", async () => {
  const sandbox = blenderSandbox();
  await makeShot(sandbox, "", "bpy.ops.wm.save_as_mainfile(filepath=bpy.data.filepath, compress=False)");
  const whole = sandbox.read("shot.blend");
  sandbox.write("cut.blend", whole.subarray(0, 3000));
  expect(await refusal(sandbox, "check cut.blend")).toMatch(/cut.blend is damaged.*\.blend1/);
  sandbox.write("new.blend", Buffer.concat([Buffer.from("BLENDER17-02v0901"), whole.subarray(17)]));
  expect(await refusal(sandbox, "check new.blend")).toMatch(/saved by Blender 9.1, .* Install Blender 9.1/);
  sandbox.write("bad.fbx", "not a model");
  expect(await refusal(sandbox, "check bad.fbx")).toMatch(/bad.fbx is damaged/);
});

test("missing images and libraries are named with their users, and may be done without", async () => {
  const sandbox = blenderSandbox();
  await makeShot(
    sandbox,
    `library(); shape('plane', (0, 0, 2), surface(lambda graph: graph('TexImage', image=picture('oak.png')), 'Floor'))
Graph(bpy.data.materials['Floor'].node_tree)('TexImage', image=picture('unused.png'))`,
  );
  for (const name of ["oak.png", "unused.png", "kit"]) sandbox.remove(name);
  const message = await refusal(sandbox, "render shot.blend -o a.png");
  expect(message).toMatch(/2 files are missing.*Find Missing Files.*--allow-missing/);
  expect(message).toContain('oak.png (the image "oak.png" of the material "Floor")');
  expect(message).toContain('kit.blend (the linked library of "Suzanne")');
  expect((await sandbox.json("render shot.blend --allow-missing -o a.png")).warnings).toHaveLength(2);
  expect(readPng(sandbox.read("a.png")).at(32, 24)).toEqual([255, 0, 255, 255]);
});

test("a file's scripts run only when they are asked for", async () => {
  const sandbox = blenderSandbox();
  await makeShot(
    sandbox,
    `text = assign(bpy.data.texts.new('rig.py'), use_module=True); text.write("open('ran', 'w')")
shape('plane', material=glow(1, 0, 0)).driver_add('location', 0).driver.expression = 'len(str(frame)) * (frame - 1) * 100'`,
  );
  const { warnings } = await sandbox.json("render shot.blend --frames 2 -o a.png");
  expect(warnings.join()).toMatch(/driver of location in "Plane".*--allow-scripts.*script "rig.py"/);
  expect(existsSync(sandbox.path("ran"))).toBe(false);
  await sandbox.run("render shot.blend --allow-scripts --frames 2 -o b.png");
  expect(existsSync(sandbox.path("ran"))).toBe(true);
  expect(["a.png", "b.png"].map((name) => readPng(sandbox.read(name)).at(32, 24)[0] === 255)).toEqual([true, false]);
});

test("what is left out is named, on a second run too", async () => {
  const sandbox = blenderSandbox();
  await makeShot(sandbox, "left_out()");
  const { warnings } = await sandbox.json("check shot.blend");
  for (const part of [
    "compositor",
    "Freestyle",
    'Grease Pencil object "Sketch"',
    /OSL script .* material "Scripted"/,
  ]) {
    expect(warnings.join("\n")).toMatch(part);
  }
  expect((await sandbox.json("check shot.blend")).warnings).toEqual(warnings);
});
