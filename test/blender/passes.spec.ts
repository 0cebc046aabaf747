import { expect, test } from "vitest";
import { matteOf, readLayers } from "../cli/exr-layers.js";
import { meanDifference } from "../cli/helpers.js";
import { blenderSandbox, inBlender, makeShot } from "./helpers.js";

const mean = (values: number[]) => values.reduce((sum, value) => sum + Math.abs(value), 0) / values.length;

async function pulled(sandbox: ReturnType<typeof blenderSandbox>, layer: string, names: string) {
  await inBlender(sandbox, `from passes import *\npull_matte("ours.exr", "${layer}", "${names}")`);
  return readLayers(sandbox.read("matte.exr")).channels.R;
}

test("a .blend gets its view layer's passes as Cycles writes them, and the compositor pulls a matte", async () => {
  const sandbox = blenderSandbox();
  await makeShot(sandbox, "from passes import *\nwith_all_passes()", "render_layers()");
  await sandbox.json("render shot.blend --threads 1 -o ours.exr");
  const [theirs, ours] = ["cycles.exr", "ours.exr"].map((name) => readLayers(sandbox.read(name)));
  expect(Object.keys(ours.channels)).toEqual(Object.keys(theirs.channels));

  for (const name of Object.keys(theirs.channels).filter((each) => !each.includes("Crypto"))) {
    // Light is divided by a colour that is nearly 0 at edges, so it is multiplied back.
    const color = name.replace(/ (Direct|Indirect)\./, " Color.").replace(/(Dir|Ind)\./, "Col.");
    const [expected, found] = [theirs, ours].map(({ channels }) =>
      channels[name].map((value, i) => value * (color === name ? 1 : (channels[color]?.[i] ?? 1))),
    );
    if (/Depth|Position|Vector|Index/.test(name)) {
      // These are one sample's, so they are compared where one object fills the pixel.
      const whole = [...expected.keys()].filter((i) => theirs.channels["ViewLayer.CryptoObject00.g"][i] > 0.999);
      const near = whole.filter((i) => Math.abs(expected[i] - found[i]) < 0.1);
      expect.soft(near.length / whole.length, name).toBeGreaterThan(0.99);
    } else {
      expect.soft(Math.abs(mean(found) - mean(expected)), name).toBeLessThanOrEqual(0.1 * mean(expected) + 1e-3);
      expect
        .soft(meanDifference(found, expected), name)
        .toBeLessThanOrEqual((/Ind/.test(name) ? 0.7 : 0.35) * mean(expected) + 2e-3);
    }
  }
  for (const [kind, name] of [
    ["Object", "Bäll"],
    ["Object", "Veil"],
    ["Object", "Floor"],
    ["Material", "Paint"],
    ["Asset", "Rig"],
  ]) {
    const [expected, found] = [theirs, ours].map((file) => matteOf(file, `ViewLayer.Crypto${kind}`, name));
    expect.soft(meanDifference(found, expected), name).toBeLessThan(0.05 * mean(expected));
  }

  const ball = matteOf(ours, "ViewLayer.CryptoObject", "Bäll");
  expect(mean(ball)).toBeGreaterThan(0.03);
  expect(meanDifference(await pulled(sandbox, "ViewLayer.CryptoObject", "Bäll"), ball)).toBeLessThan(1e-6);
});

test("the compositor pulls a matte from a scene file's EXR, halves and all", async () => {
  const sandbox = blenderSandbox();
  const objects = [-1, 1].map((x) => ({ type: "sphere", name: `ball ${x}`, center: [x, 0, 0], material: "red" }));
  sandbox.write("scene.json", JSON.stringify({ materials: { red: { type: "lambertian" } }, objects }));
  const render = "render scene.json --size 64x48 --samples 16 --transparent --threads 1 --pass cryptomatte";
  await sandbox.json(`${render} -o full.exr`);
  await sandbox.json(`${render} --half -o ours.exr`);
  const { A: alpha } = readLayers(sandbox.read("full.exr")).channels;
  expect(mean(alpha)).toBeGreaterThan(0.1);
  expect(meanDifference(await pulled(sandbox, "CryptoMaterial", "red"), alpha)).toBeLessThan(1e-6);
});

test("--pass motion gives a .blend vectors: directly, through an export, and under motion blur", async () => {
  const sandbox = blenderSandbox();
  const moving = `
assign(bpy.context.scene.camera.data, type="ORTHO", ortho_scale=8)
card = shape("plane", (0, 0, 0), glow(1, 1, 1), size=40)
card.driver_add("location", 0).driver.expression = "frame / 2"`;
  await makeShot(sandbox, moving, `bpy.context.scene.render.use_motion_blur = True\nsave("blurred.blend")`);
  await sandbox.json("export shot.blend --frames 2 --pass motion -o exported");
  await sandbox.json("export shot.blend --frames 2 -o plain");
  const render = (scene: string) => sandbox.json(`render ${scene} --frames 2 --samples 1 --pass motion -o ours.exr`);
  for (const scene of ["shot.blend", "exported/scene.json", "blurred.blend"]) {
    await render(scene);
    const { channels } = readLayers(sandbox.read("ours.exr"));
    expect([channels["motion.X"][1000], channels["backward.X"][1000]], scene).toEqual([
      expect.closeTo(4, 2),
      expect.closeTo(-4, 2),
    ]);
    sandbox.remove("ours.exr");
  }
  expect(JSON.stringify(await render("plain/scene.json"))).toMatch(/exported without motion/);
});
