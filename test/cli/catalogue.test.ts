import { existsSync } from "node:fs";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import type * as Library from "@rayfarm/api";
import { GltfBuilder } from "../../packages/scene/src/testing/gltf.js";
import { TestFarm } from "../farm/test-farm.js";
import { readPng, sandboxWith } from "./helpers.js";
import { glb, torus } from "./models.js";

const { loadScene, render, renderViews }: typeof Library = await import(
  new URL("../../dist/index.js", import.meta.url).href
);

/** A white triangle, whose two variants are red and blue. */
function flag(names = ["Red", "../blue"]): Buffer {
  const paint = (...rgb: number[]) => ({ pbrMetallicRoughness: { baseColorFactor: [...rgb, 1], metallicFactor: 0 } });
  const mappings = [0, 1].map((variant) => ({ material: variant + 1, variants: [variant] }));
  return new GltfBuilder().glb({
    materials: [paint(1, 1, 1), paint(1, 0, 0), paint(0, 0, 1)],
    meshes: [
      {
        primitives: [
          { attributes: { POSITION: 0 }, material: 0, extensions: { KHR_materials_variants: { mappings } } },
        ],
      },
    ],
    extensions: { KHR_materials_variants: { variants: names.map((name) => ({ name })) } },
  });
}

const SMALL = "--size 48x48 --samples 2";
const CATALOGUE = `flag/a.glb ring/a.glb ${SMALL} --view front --view 30,20 --variant all --ground --background #fff`;

test("a catalogue is the same from the command, the library and the farm", async () => {
  const farm = await TestFarm.start({ workers: 1 });
  onTestFinished(() => farm.stop());
  const sandbox = sandboxWith(
    { "flag/a.glb": flag(), "ring/a.glb": await glb(torus(200)) },
    { RAYFARM_URL: farm.url, RAYFARM_TOKEN: farm.token },
  );
  const outputs = (folder: string) =>
    ["png", "webp", "jpg"].map((type) => `-o ${folder}/{dir}-{variant}-{view}.${type}`).join(" ");
  const local = await sandbox.json(`render ${CATALOGUE} ${outputs("local")}`);
  const stems = ["flag-Red", "flag-_._blue", "ring-default"].flatMap((stem) => [`${stem}-front`, `${stem}-30,20`]);
  expect(local.map(({ files }: { files: string[] }) => files[0])).toEqual(stems.map((stem) => `local/${stem}.png`));
  expect(local[3]).toMatchObject({ input: "flag/a.glb", variant: "../blue", view: "30,20", warnings: [] });

  const [red, blue] = [0, 2].map((i) => readPng(sandbox.read(`local/${stems[i]}.png`)).at(18, 28));
  expect(red[0]).toBeGreaterThan(red[2] + 100);
  expect(blue[2]).toBeGreaterThan(blue[0] + 100);
  for (const type of ["png", "webp", "jpg"]) {
    const { data, info } = await sharp(sandbox.read(`local/flag-Red-front.${type}`))
      .raw()
      .toBuffer({ resolveWithObject: true });
    expect([info.channels, ...data.subarray(3 * 47, 3 * 48)]).toEqual([3, 255, 255, 255]);
  }

  const remote = await sandbox.json(`submit ${CATALOGUE} ${outputs("farm")}`);
  expect(remote[1]).toMatchObject({ name: "a-Red-30,20.glb", variant: "Red", view: "30,20" });
  for (const file of stems.flatMap((stem) => [`${stem}.png`, `${stem}.webp`, `${stem}.jpg`])) {
    expect(sandbox.read(`farm/${file}`).equals(sandbox.read(`local/${file}`)), file).toBe(true);
  }

  const options = { width: 48, height: 48, samples: 2, ground: true, background: "#fff" };
  const images = [];
  for await (const image of renderViews(flag(), { ...options, views: ["front", "30,20"], variants: ["all"] }))
    images.push(image);
  expect(images).toHaveLength(4);
  expect(images[3]).toMatchObject({ variant: "../blue", view: "30,20" });
  await images[3].save(sandbox.path("library.webp"));
  expect(sandbox.read("library.webp")).toEqual(sandbox.read(`local/${stems[3]}.webp`));

  const loaded = await loadScene(sandbox.path("flag/a.glb"), options);
  expect(loaded).toMatchObject({ bounds: { size: [1, 1, 0] }, cameras: [], variants: ["Red", "../blue"], clips: [] });
  sandbox.remove("flag/a.glb");
  expect(await (await render(loaded, { view: "30,20", variant: "../blue" })).png()).toEqual(await images[3].png());
});

test.each([
  ["a.glb --view front --view top -o out/{name}.png", "Put {view} or {camera} in the output."],
  ["a.glb --variant all -o out/{view}.png", "Put {variant} in the output."],
  ["a.glb b/a.glb -o out/{name}.png", "Put {dir} in the output."],
  ["b/a.glb --variant all -o out/{variant}.png", "No placeholder tells them apart"],
  ["a.glb --view front --view side -o out/{view}.png", "It should be front, back"],
  ["a.glb --size 16384x2 -o out/a.webp", "WebP holds at most 16,383"],
])("render %s is refused before any work", async (command, advice) => {
  const sandbox = sandboxWith({ "a.glb": flag(), "b/a.glb": flag(["x/y", "x:y"]) });
  const { status, stderr } = await sandbox.attempt(`render ${command}`);
  expect([status, stderr]).toEqual([2, expect.stringContaining(advice)]);
  expect(existsSync(sandbox.path("out"))).toBe(false);
});
