import type { Material } from "@rayfarm/scene/frame";
import { scaling } from "@rayfarm/scene/math";
import { expect, test } from "vitest";
import { recordMaterials } from "../../shading/material-table.js";
import { at, chain, evenSky, FLOOR, overhead, place, probe, probeFloor } from "../../testing/frames.js";
import { closeTo, expectAlike, expectColor, useRenderer } from "../../testing/pictures.js";
import { SPHERE, SQUARE } from "../../testing/shapes.js";
import { graphOf, type Nodes } from "../testing/graphs.js";
import { programOf } from "./program.js";

const render = useRenderer();
const renderByLights = useRenderer({ strategy: "lights" });
const codeCount = (materials: Material[]) =>
  new Set([...recordMaterials(materials).values()].map(({ code }) => code)).size;
const typesIn = async (nodes: Nodes) => programOf(await graphOf(nodes)).shape.nodes.map(({ type }) => type);

test("graphs that differ in numbers, ramps or names share their code, and those that differ in shape do not", async () => {
  const painted = (name: string, scale: number, changes = {}) =>
    graphOf({
      [name]: { type: "tex-noise", scale, ...changes },
      ramp: { type: "val-to-rgb", fac: name, colorRamp: { elements: [{ position: scale / 10, color: [1, 0, 0, 1] }] } },
      out: { type: "bsdf-principled", baseColor: "ramp", coatIor: scale - 2 },
    });
  expect(codeCount(await Promise.all([painted("a", 2), painted("b", 3), painted("c", 7)]))).toBe(1);
  expect(codeCount(await Promise.all([painted("a", 2), painted("a", 2, { noiseDimensions: "2d" })]))).toBe(2);
});

test("constants are folded, equal nodes joined, and what a number switches off is dropped", async () => {
  const sum = {
    two: { type: "math", value: 0.5, value001: 1.5 },
    off: { type: "math", operation: "subtract", value: "two", value001: 2 },
  };
  const nodes = { ...sum, noise: { type: "tex-noise" }, twin: { type: "tex-noise" }, glass: { type: "bsdf-glass" } };
  const paint = {
    type: "bsdf-principled",
    baseColor: "noise",
    roughness: "twin",
    coatWeight: "off",
    coatTint: "unused",
  };
  const out = { type: "mix-shader", fac: "off", shader: "paint", shader001: "glass" };
  expect(await typesIn({ ...nodes, unused: { type: "tex-wave" }, paint, out })).toEqual([
    "tex-noise",
    "bsdf-principled",
  ]);
  const { emission } = programOf(
    await graphOf({ ...sum, out: { type: "emission", color: [1, 2, 3], strength: "two" } }),
  );
  expect(emission).toEqual([2, 4, 6]);
});

test("octaves of noise count until rounding loses them, and not beyond", async () => {
  const shown = async (detail: number) => {
    const noise = { type: "tex-noise", noiseType: "fbm", normalize: false, scale: 1.37, roughness: 0.01, detail };
    const graph = await graphOf({
      noise,
      size: { type: "math", operation: "absolute", value: "noise" },
      out: { type: "emission", strength: "size" },
    });
    return (await render({ instances: [place(SQUARE, graph)], samples: 1 })).G;
  };
  expect(await shown(15)).toEqual(await shown(3));
  expect(await shown(3)).not.toEqual(await shown(2));
});

test("a colour gives its luminance, a vector its mean, and a value in a shader's place an emission", async () => {
  const shown = async (nodes: Nodes) =>
    (await render({ instances: [place(SQUARE, await graphOf(nodes))], samples: 1 })).G[0];
  const out = { type: "emission", strength: "source" };
  expect(await shown({ source: { type: "rgb", color: [0, 1, 0] }, out })).toBeCloseTo(0.7152, 4);
  expect(await shown({ source: { type: "combine-xyz", y: 6 }, out })).toBeCloseTo(2, 4);
  expect(await shown({ out: { type: "rgb", color: [0, 3, 0] } })).toBeCloseTo(3, 4);
});

test("a bump with no height hands its normal on as it is", async () => {
  const nodes = {
    at: { type: "tex-coord" },
    flat: { type: "bump", normal: "at.object" },
    out: { type: "emission", color: "flat" },
  };
  const { R, G } = await render({
    instances: [place(SQUARE, await graphOf(nodes))],
    camera: probeFloor(0.25, 0.5),
    samples: 1,
  });
  expect([R[0], G[0]]).toEqual(closeTo([0.25, 0.5]));
});

test("a shader that is used twice counts twice, however deep the sums go", async () => {
  const sums = Array.from({ length: 60 }, (_, i) => [
    `s${i + 1}`,
    { type: "mix-shader", fac: 0.3, shader: `s${i}`, shader001: `s${i}` },
  ]);
  const nodes = { s0: { type: "bsdf-diffuse", color: 0.2 }, ...Object.fromEntries(sums) };
  const material = await graphOf({ ...nodes, out: { type: "add-shader", shader: "s60", shader001: "s0" } });
  expectColor(await render({ instances: [place(SQUARE, material)], environment: evenSky(1) }), 0.4);
});

test.each([
  ["mesh", SQUARE],
  ["sphere", SPHERE],
] as const)("light samples of an emitting %s see what rays see", async (_, shape) => {
  const material = await graphOf({
    at: { type: "tex-coord" },
    facing: { type: "layer-weight" },
    slope: { type: "vector-math", operation: "multiply-add", vector: "at.object", vector001: 0.5, vector002: 1 },
    out: { type: "emission", color: "slope", strength: "facing.facing" },
  });
  const scene = (emitter: Material) => ({
    instances: [FLOOR, place(shape, emitter, chain(at([0.7, 0.3, 1]), scaling([1, 2, 0.8])))],
    camera: probeFloor(),
    samples: 1024,
  });
  expectAlike(await renderByLights(scene(material)), await render(scene({ ...material, emissionSampling: false })), 1);
});

test("the longest chain that a scene may hold compiles, also under a bump", async () => {
  const links = Array.from({ length: 495 }, (_, i) => [`n${i + 1}`, { type: "invert", color: `n${i}` }]);
  const nodes = {
    n0: { type: "tex-gradient" },
    ...Object.fromEntries(links),
    bump: { type: "bump", height: "n495", distance: 2 },
  };
  const material = await graphOf({ ...nodes, out: { type: "emission", color: "bump" } });
  // The height falls by 1 over the square's width of 2.
  const { R, B } = await render({ instances: [place(SQUARE, material)], camera: overhead(0.5), samples: 1 });
  expect([R[0], B[0]]).toEqual(closeTo([Math.SQRT1_2, Math.SQRT1_2], 3));
});

test("positions are the world's, wherever the tracer puts its origin", async () => {
  const material = await graphOf({ at: { type: "new-geometry" }, out: { type: "emission", color: "at.position" } });
  const instances = [place(SQUARE, material, at([900, 50, 7]))];
  const { R, G, B } = await render({ instances, camera: probe([900.25, 50.5, 8], [900.25, 50.5, 7]), samples: 1 });
  expect([R[0], G[0], B[0]]).toEqual(closeTo([900.25, 50.5, 7], 3));
});

test("very many shapes share few variants, and each still gives its own picture", async () => {
  const count = 64;
  const materials = await Promise.all(
    Array.from({ length: count }, (_, index) => {
      // A chain of its own length: the sum is 0.2 + index / 100, and nothing of it can be folded.
      const steps = Array.from({ length: index }, (__, i) => [
        `n${i + 1}`,
        { type: "math", value: `n${i}`, value001: 0.01 },
      ]);
      const start = { at: { type: "new-geometry" }, n0: { type: "math", value: "at.backfacing", value001: 0.2 } };
      const out = { type: ["bsdf-diffuse", "bsdf-anisotropic", "emission"][index % 3], color: `n${index}` };
      return graphOf({ ...start, ...Object.fromEntries(steps), out: index % 3 === 1 ? { ...out, roughness: 0 } : out });
    }),
  );
  expect(codeCount(materials)).toBe(8 + 3);
  const instances = materials.map((material, index) =>
    place(SQUARE, material, at([(index % 8) - 3.5, 3.5 - (index >> 3), 0], 0.5)),
  );
  const { R } = await render({ instances, camera: overhead(4), environment: evenSky(1), samples: 3, filterWidth: 0.9 });
  expect(R).toEqual(
    closeTo(
      materials.map((_, index) => 0.2 + index / 100),
      3,
    ),
  );
});
