import { bool, compileColumns, float, type Float, type Vec3, vec3 } from "@rayfarm/jit";
import { NODE_TYPES, type NodeTypeName } from "@rayfarm/scene/graph";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mix } from "../../bsdf/mix.js";
import { albedoOf, assertConsistent, directionAt } from "../../testing/bsdf-harness.js";
import { SHADER_NODES } from "../registry.js";
import { shaders } from "./index.js";
import { LobeFrame, type LobePoint } from "./lobe-frame.js";

type Entry = { type: string } & Record<string, unknown>;

const UP = vec3(0, 0, 1);

/** The world's space is the shading frame. With `asData`, not even zeros and ones are constants. */
function lobesOf(entry: Entry, wo: Vec3, changes: Partial<LobePoint> = {}, asData = false) {
  const { inputs: sockets, properties = {} } = NODE_TYPES[entry.type as NodeTypeName];
  const stage = (part: Float) => (!asData && (part.constant === 0 || part.constant === 1) ? part : part.spread());
  const inputs = Object.entries(sockets).map(([name, { type, preset }]) => {
    const given = entry[name] ?? (/^(base)?color$/i.test(name) ? 1 : preset);
    if (given === "strandRandom") return [name, stage(float(0.7))];
    if (typeof given === "string") return [name, given === "normal" ? UP : vec3(0.8, 0.6, 0).map(stage)];
    return [name, type === "float" ? stage(float(given as number)) : vec3(given as number).map(stage)];
  });
  const choices = Object.entries(properties).map(([name, one]) => [
    name,
    entry[name] ?? ("values" in one && one.values[0]),
  ]);
  const point = {
    wo,
    frontFace: bool(entry.inside !== true).spread(),
    toShadingFrame: (vector: Vec3) => vector,
    ...changes,
  };
  return SHADER_NODES[entry.type]!.lobes!(
    Object.fromEntries(inputs),
    Object.fromEntries(choices),
    new LobeFrame(point, UP, "all"),
  );
}

const tilt = [0.3, -0.2, 0.9];

/** All are white. Each gives back between these shares of a furnace's light. */
const CASES: [Entry, least: number, most?: number][] = [
  [{ type: "bsdf-diffuse", roughness: 1 }, 0.99],
  [{ type: "bsdf-diffuse", normal: tilt }, 0.9],
  [{ type: "bsdf-translucent" }, 0.99],
  [{ type: "bsdf-anisotropic", roughness: 0.8 }, 0.99],
  [{ type: "bsdf-anisotropic", distribution: "ggx", anisotropy: 0.6, rotation: 0.1, normal: tilt }, 0.4],
  [{ type: "bsdf-anisotropic", distribution: "beckmann", roughness: 0.3 }, 0.95],
  [{ type: "bsdf-anisotropic", distribution: "beckmann", roughness: 0.7, anisotropy: -0.4 }, 0.75],
  [{ type: "bsdf-anisotropic", distribution: "ashikhmin-shirley" }, 0.5],
  [{ type: "bsdf-metallic", edgeTint: 1 }, 0.98],
  [{ type: "bsdf-glass", roughness: 0.5 }, 0.98],
  [{ type: "bsdf-glass", roughness: 0.5, inside: true, thinFilmThickness: 300 }, 0.95, 1.04],
  [{ type: "bsdf-glass", roughness: 0.4, distribution: "beckmann", normal: tilt }, 0.7],
  [{ type: "bsdf-refraction", roughness: 0.4, distribution: "ggx" }, 0.9],
  [{ type: "bsdf-sheen", roughness: 0.6 }, 0.03],
  [{ type: "bsdf-sheen", distribution: "ashikhmin" }, 0.001],
  [{ type: "bsdf-toon", size: 1 }, 0.99],
  [{ type: "bsdf-hair-principled", randomRoughness: 0.5, coat: 0.4 }, 0.99],
  [{ type: "bsdf-hair", roughnessU: 0.3 }, 0.99],
  [{ type: "bsdf-principled" }, 0.98, 1.02],
  [
    {
      type: "bsdf-principled",
      coatWeight: 1,
      coatRoughness: 0,
      sheenWeight: 0.5,
      metallic: 0.3,
      transmissionWeight: 0.4,
    },
    0.98,
    1.02,
  ],
];

describe.each(CASES.map(([entry, ...range]) => [JSON.stringify(entry), entry, range] as const))(
  "%s",
  (_, entry, [least, most = 1.01]) => {
    const make = (wo: Vec3) => mix(lobesOf(entry, wo));

    test("samples follow the density and agree with evaluate", () => {
      for (const cos of [0.92, 0.25]) assertConsistent(make, directionAt(cos));
    });

    test("keeps its share of a furnace's light", () => {
      for (const cos of [0.95, 0.3]) {
        const [albedo] = albedoOf(make, directionAt(cos));
        expect(albedo).toBeGreaterThan(least);
        expect(albedo).toBeLessThan(most);
      }
    });
  },
);

test("a sum of sums scatters as their lobes do, even where some are deltas", () => {
  const entries = [
    { type: "bsdf-glass" },
    { type: "bsdf-diffuse", color: 0.3 },
    { type: "bsdf-anisotropic", roughness: 0 },
  ];
  const nested = (wo: Vec3) => {
    const [a, b, c] = entries.flatMap((entry) => lobesOf(entry, wo, {}, true));
    return mix([mix([a, b]), mix([c, b])]);
  };
  assertConsistent(nested, directionAt(0.6));
  expect(albedoOf(nested, directionAt(0.6))[0]).toBeCloseTo(2.6, 2);
});

test("a least roughness blurs a mirror, and the switches for caustics take lobes away", () => {
  const deltaShare = (minAlpha: number) =>
    compileColumns(
      (u) => mix(lobesOf({ type: "bsdf-glass" }, UP, { minAlpha: float(minAlpha).spread() })).sample(vec3(u)).isDelta,
    )([0.3])[0][0];
  expect([deltaShare(0), deltaShare(0.1)]).toEqual([1, 0]);
  for (const entry of [{ type: "bsdf-glass" }, { type: "bsdf-principled", roughness: 0 }]) {
    assertConsistent((wo) => mix(lobesOf(entry, wo, { minAlpha: float(0.2).spread() })), directionAt(0.7));
  }
  const albedo = (changes: () => Partial<LobePoint>) =>
    albedoOf((wo) => mix(lobesOf({ type: "bsdf-glass" }, wo, changes())), [0, 0, 1])[0];
  expect(albedo(() => ({ refractiveCaustics: bool(false).spread() }))).toBeCloseTo(0.04, 3);
  expect(albedo(() => ({ reflectiveCaustics: bool(false).spread() }))).toBeCloseTo(0.96, 3);
});

test("results are finite and not negative, whatever a texture feeds a shader", () => {
  const number = fc.constantFrom(0, 0, 1, 1e-7, 0.5, 1 - 1e-7, -2, 30);
  const entries = Object.entries(shaders)
    .filter(([, node]) => node.lobes !== undefined)
    .map(([type]) => {
      const { inputs, properties = {} } = NODE_TYPES[type as NodeTypeName];
      const values = Object.entries(inputs).map(([name, socket]) => [
        name,
        socket.type === "float" ? number : fc.tuple(number, number, number),
      ]);
      const choices = Object.entries(properties).map(([name, one]) => [
        name,
        fc.constantFrom(...("values" in one ? one.values : [])),
      ]);
      const arbitrary = fc.record({
        ...Object.fromEntries([...values, ...choices]),
        type: fc.constant(type),
        inside: fc.boolean(),
      });
      return { arbitrary, weight: type === "bsdf-principled" ? 3 : 1 };
    });
  const rows = [1, 0.6, 1e-3].flatMap((cos) => {
    const [x, y, z] = directionAt(cos, 0);
    const lights = [
      [x, y, z],
      [-x, -y, z],
      [-x, -y, -z],
      [0, 0, -1],
      [0, 1, 1e-35],
    ];
    return [0, 0.5, 1 - 2 ** -24].flatMap((u) => lights.map((wi) => [x, y, z, ...wi, u]));
  });
  const columns = rows[0].map((_, column) => rows.map((row) => row[column]));
  fc.assert(
    fc.property(fc.oneof(...entries), (entry) => {
      const results = compileColumns((...inputs) => {
        const [wo, wi] = [0, 3].map((i) => vec3(inputs[i], inputs[i + 1], inputs[i + 2]));
        const bsdf = mix(lobesOf(entry as Entry, wo, {}, true));
        const [evaluated, sample] = [bsdf.evaluate(wi), bsdf.sample(vec3(inputs[6]))];
        return [evaluated.value, evaluated.pdf.square(), sample.weight, sample.pdf, sample.wi.abs()];
      }, 7)(...columns);
      const faults = results.flatMap((result, output) => {
        const row = result.findIndex((value) => !(value >= 0 && value < Infinity));
        return row < 0 ? [] : `${output}: ${result[row]} at ${rows[row].join()}`;
      });
      expect(faults).toEqual([]);
    }),
    { seed: 1, numRuns: 60, endOnFailure: true },
  );
});
