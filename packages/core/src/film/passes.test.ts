import type { Camera, Instance, Lens, Light, Material, RenderSettings } from "@rayfarm/scene/frame";
import { multiply, rotation, translation } from "@rayfarm/scene/math";
import { afterAll, describe, expect, test } from "vitest";
import { createRenderer } from "../renderer.js";
import { at, evenSky, FLOOR, frameOf, type FrameParts, glowing, lamp, matte, MIRROR } from "../testing/frames.js";
import { overhead, pinhole, place, sun } from "../testing/frames.js";
import { average, closeTo, expectMean, type Picture, useRenderer } from "../testing/pictures.js";
import { SPHERE, SQUARE } from "../testing/shapes.js";
import { matteIdOf, type Sums } from "../tile.js";

const render = useRenderer();

const called = (name: string, instance: Instance, materialName = "paint"): Instance => ({
  ...instance,
  name,
  parts: instance.parts.map((part) => ({ ...part, materialName })),
});

const idOf = (name: string) => new Float32Array(Uint32Array.of(matteIdOf(name)).buffer)[0];

const ranksOf = (picture: Picture, layer: string, pixel: number) =>
  ["00.R", "00.B", "01.R", "01.B", "02.R", "02.B"].map((rank) => ({
    id: picture[layer + rank][pixel],
    coverage: picture[layer + rank.replace("R", "G").replace("B", "A")][pixel],
  }));

const matteOf = (picture: Picture, layer: string, name: string) =>
  picture.R.map((_, pixel) => ranksOf(picture, layer, pixel).find(({ id }) => id === idOf(name))?.coverage ?? 0);

describe("Cryptomatte", () => {
  test("ids are those of the specification's examples, and of Cycles", () => {
    expect(["CryptoObject", "Cube", "Material"].map((name) => matteIdOf(name).toString(16))).toEqual([
      expect.stringMatching(/^3ae39a5.$/),
      "a8fce865",
      "3913209d",
    ]);
  });

  test("every id is an ordinary float", () => {
    const exponents = Array.from({ length: 3000 }, (_, i) => (matteIdOf(`${i}`) >>> 23) & 255);
    expect([Math.min(...exponents), Math.max(...exponents)]).toEqual([1, 254]);
  });

  // Each glows in a channel of its own, so the picture is its coverage.
  const balls = [
    called("red", place(SPHERE, glowing([1, 0, 0]), at([-0.3, 0, 0], 0.5))),
    called("green", place(SPHERE, glowing([0, 1, 0]), at([0.2, 0.2, 1], 0.4))),
    called("blue", place(SPHERE, glowing([0, 0, 1]), at([0, -0.3, 2], 0.3)), "other"),
  ];
  const shot: FrameParts = { instances: balls, camera: overhead(), filter: "smooth", pass: ["cryptomatte"] };

  test("a matte is the share of the pixel that its name fills, and ranks fall", async () => {
    const picture = await render(shot);
    expect(matteOf(picture, "CryptoObject", "red")).toEqual(closeTo(picture.R, 5));
    expect(matteOf(picture, "CryptoObject", "green")).toEqual(closeTo(picture.G, 5));
    expect(matteOf(picture, "CryptoMaterial", "other")).toEqual(closeTo(picture.B, 5));
    expect(matteOf(picture, "CryptoMaterial", "paint")).toEqual(closeTo(picture.R.map((r, i) => r + picture.G[i])));
    const coverages = picture.R.map((_, i) => ranksOf(picture, "CryptoObject", i).map(({ coverage }) => coverage));
    expect(coverages.some((ranks) => ranks[2] > 0)).toBe(true);
    for (const ranks of coverages) expect(ranks).toEqual(ranks.toSorted((a, b) => b - a));
  });

  test("a surface that lets light through covers its own share, and what is behind it the rest", async () => {
    const veil = (name: string, z: number, alpha: number) =>
      called(
        name,
        place(
          SQUARE,
          { type: "unlit", color: { value: [0, 0, 0] }, opacity: { alpha: { value: alpha } } },
          at([0, 0, z], 50),
        ),
      );
    const instances = [veil("near", 2, 0.25), veil("far", 1, 0.5), called("floor", FLOOR)];
    const picture = await render({ ...shot, instances, samples: 256 });
    for (const [name, share] of Object.entries({ near: 0.25, far: 0.375, floor: 0.375 }))
      expectMean(matteOf(picture, "CryptoObject", name), share);
  });

  test("more ids than a pixel holds are dropped, and a render that is continued in mid-batch has the same bytes", async () => {
    const crowd = Array.from({ length: 40 }, (_, i) =>
      called(`${i}`, { ...balls[i % 3], transform: at([0.05 * (i % 8), 0.05 * (i >> 3), 0], 0.03) }),
    );
    const renderer = createRenderer({ threads: 1 });
    afterAll(() => renderer.close());
    const trace = async (samples: number, from: Sums[] = []) => {
      const sums: Sums[] = [];
      await renderer.load(frameOf({ ...shot, instances: crowd, samples, pass: ["cryptomatte", "position"] }));
      const tile = await renderer.trace(
        { x: 0, y: 0, width: 8, height: 8 },
        { from, onSums: (each) => sums.push(each) },
      );
      return { ...tile, sums };
    };
    const [whole, continued] = [await trace(100), await trace(100, (await trace(21)).sums)];
    await renderer.close();
    expect(continued.samplesTraced).toBe(79 * 64);
    expect(continued.pixels).toEqual(whole.pixels);
    expect(whole.pixels.some((coverage, at) => at % 31 === 15 && coverage > 0)).toBe(true);
  });
});

const sumOf = (picture: Picture, layers: string[], channel: string) =>
  picture.R.map((_, i) => layers.reduce((sum, layer) => sum + picture[`${layer}.${channel}`][i], 0));

function expectSum(picture: Picture, layers: string[]) {
  for (const channel of "RGB") expect(sumOf(picture, layers, channel)).toEqual(closeTo(picture[channel], 4));
  for (const layer of layers) expect(average(picture[`${layer}.G`]), layer).toBeGreaterThan(1e-4);
}

describe("components and light groups", () => {
  const COMPONENTS = ["diffuse", "glossy", "transmission", "volume", "emission"];
  const glass: Material = { type: "glass", color: { value: [1, 1, 1] }, ior: 1.5, roughness: { value: 0.3 } };
  const mist: Material = { type: "volume", density: 2, color: [0.9, 0.8, 0.7], anisotropy: 0, emission: [0, 0, 0] };
  const bulb: Light = {
    type: "sphere",
    position: [0, 1, 2],
    radius: 0.5,
    softFalloff: false,
    falloff: "inverse-square",
    smooth: 0,
    shadows: true,
    intensity: [3, 0, 0],
    group: "red",
  };
  const passes: Partial<RenderSettings> = {
    pass: ["components", "light-groups"],
    lightGroups: ["red", "green", "blue"],
  };

  test("each set sums to the picture, a group holds only its own light, and the picture is unchanged", async () => {
    const stage: FrameParts = {
      camera: pinhole([0, -4, 2], [0, 0, 0.5]),
      environment: { ...evenSky([0, 0, 0.5]), group: "blue" },
      lights: [bulb, { ...sun([1, -1, 2], [0, 1, 0], 0.2), group: "green" }, lamp([1, -1, 2], 0)],
      instances: [
        FLOOR,
        place(SPHERE, MIRROR, at([-1.2, 0, 0.5], 0.5)),
        place(SPHERE, glass, at([0, 0, 0.5], 0.5)),
        place(SPHERE, mist, at([1.2, 0, 0.5], 0.5)),
        place(SPHERE, glowing([0, 2, 0]), at([0, 0, 1.5], 0.3), { group: "green" }),
      ],
      maxBounces: 4,
      clamp: 2,
    };
    const picture = await render({ ...stage, ...passes });
    expectSum(picture, COMPONENTS);
    for (const [layer, own] of Object.entries({ light_red: "R", light_green: "G", light_blue: "B", light_default: "" }))
      for (const channel of "RGB")
        expect(picture[`${layer}.${channel}`]).toEqual(closeTo(picture[channel].map((x) => (channel === own ? x : 0))));
    expect((await render(stage)).G).toEqual(picture.G);
  });

  test("a coated surface splits its light by lobe, and Blender's passes multiply back to the picture", async () => {
    const one = { value: 1 };
    const coated: Material = {
      type: "pbr",
      color: { value: [0.5, 0, 0.2] },
      metallic: { value: 0 },
      roughness: { value: 0.4 },
      ior: 1.5,
      specular: one,
      specularColor: { value: [1, 1, 1] },
    };
    const picture = await render({
      instances: [place(SQUARE, coated, at([0, 0, 0], 50))],
      environment: evenSky(1),
      lights: [sun([0, 0.2, 1], 1)],
      samples: 256,
      pass: ["components"],
      blenderPasses: { layer: "L", names: ["DiffDir", "DiffCol", "GlossDir", "GlossCol"] },
    });
    // The base has no green, and the coat no colour.
    expect(Math.max(...picture["diffuse.G"])).toBe(0);
    expect(picture["glossy.G"]).toEqual(closeTo(picture.G));
    expectMean(picture["glossy.R"], average(picture.G), { slack: 0.02 });
    const product = (lobe: string, i: number) => picture[`L.${lobe}Dir.R`][i] * picture[`L.${lobe}Col.R`][i];
    expect(picture.R.map((_, i) => product("Diff", i) + product("Gloss", i))).toEqual(closeTo(picture.R));
    expectMean(picture["L.GlossCol.R"], 0.04, { slack: 0.1 });
  });

  test("what is seen behind a shadow catcher is emission, in the environment's group", async () => {
    const picture = await render({
      camera: overhead(2),
      environment: { ...evenSky(0.5), group: "blue" },
      instances: [
        place(SQUARE, { type: "shadow-catcher" }, at([0, 0, 0], 50)),
        place(SPHERE, matte(0.5), at([0, 0, 1])),
      ],
      ...passes,
    });
    expectSum(picture, ["diffuse", "emission"]);
    expectSum(picture, ["light_blue"]);
  });
});

describe("motion and position", () => {
  const card = place(SQUARE, matte(0.5), at([100, 0, 0], 50));
  const shifted = (x: number, y: number) => multiply(translation([x, y, 0]), card.transform);
  const vectorsOf = (picture: Picture, pixel: number) =>
    ["motion.X", "motion.Y", "backward.X", "backward.Y"].map((name) => picture[name][pixel]);

  test("an object's vectors are in pixels, right and up, and its position is the scene's own", async () => {
    const picture = await render({
      camera: overhead(1, [100, 0, 10]),
      instances: [{ ...card, animated: true, neighbors: [shifted(-0.25, 0), shifted(0.5, 0.25)] }],
      pass: ["motion", "position"],
    });
    expect(vectorsOf(picture, 9)).toEqual(closeTo([2, 1, -1, 0]));
    picture["position.X"].forEach((x, i) => expect(Math.abs((x - 99) * 4 - (i % 8) - 0.5)).toBeLessThan(0.15));
    picture["position.Y"].forEach((y, i) => expect(Math.abs((1 - y) * 4 - (i >> 3) - 0.5)).toBeLessThan(0.15));
  });

  test("fog that stops most samples leaves no holes in the position", async () => {
    const material: Material = { type: "volume", density: 0.1, color: [1, 1, 1], anisotropy: 0, emission: [0, 0, 0] };
    const fog = { material, endless: true };
    const picture = await render({ camera: overhead(1, [100, 0, 10]), instances: [card], fog, pass: ["position"] });
    expect(Math.min(...picture["position.X"])).toBeGreaterThan(99);
  });

  const lenses: [string, (zoom: number) => Lens][] = [
    ["perspective", (zoom) => ({ type: "perspective", tanHalfFov: 0.5 / zoom, shift: [0.1, 0.2], pixelAspect: 2 })],
    [
      "equirectangular",
      (zoom) => ({ type: "equirectangular", longitude: [-90 / zoom, 90 / zoom], latitude: [-45 / zoom, 45 / zoom] }),
    ],
    ["equidistant", (zoom) => ({ type: "fisheye", fov: 180 / zoom })],
    ["equisolid", (zoom) => ({ type: "fisheye", fov: 360, focalLength: 0.35 * zoom })],
  ];

  test.each(lenses)(
    "a %s camera that zooms in by half moves each point by half its way from the axis",
    async (_, lensOf) => {
      const [camera, zoomed] = [1, 1.5].map((zoom): Camera => ({
        ...lensOf(zoom),
        transform: rotation([1, 0, 0], 30),
      }));
      const picture = await render({
        camera,
        neighbors: { cameras: [camera, zoomed], frames: 0.5 },
        instances: [place(SPHERE, matte(0.5), at([0, 0, 0], 5))],
        samples: 1,
        filterWidth: 0.01,
        pass: ["motion"],
      });
      const [right, up] = camera.shift ?? [0, 0];
      // The pixel (6, 2). The vectors are those of half a frame, doubled.
      expect(vectorsOf(picture, 22)).toEqual(
        closeTo([2.5 + (8 * right) / (camera.pixelAspect ?? 1), 1.5 + 8 * up, 0, 0], 1),
      );
    },
  );
});
