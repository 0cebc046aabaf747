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
  expect(Object.keys(ours.channels)).toEqual(["B", "G", "R", ...Object.keys(theirs.channels)]);

  for (const [name, expected] of Object.entries(theirs.channels).filter(([each]) => !each.includes("Crypto"))) {
    const found = ours.channels[name];
    if (/Depth|Position|Vector|Index/.test(name)) {
      // These are one sample's, which passes the veil by chance.
      const near = expected.filter((value, i) => Math.abs(value - found[i]) < 0.2);
      expect.soft(near.length / expected.length, name).toBeGreaterThan(0.9);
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
