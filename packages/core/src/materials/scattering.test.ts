import { compileColumns, vec3 } from "@rayfarm/jit";
import type { Color } from "@rayfarm/scene/frame";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { albedoOf, assertConsistent, directionAt } from "../testing/bsdf-harness.js";
import { bsdfOf, flatTexture, pbrWith } from "../testing/flat-materials.js";
import type { SurfaceMaterial } from "./registry.js";

const white = { value: [1, 1, 1] } as const;
const n = (value: number) => ({ value });
const solid = { transmission: n(1), volume: { absorption: [0, 0, 0] } } as const;
const brushed = (strength: number) => ({ strength, direction: [0.8, -0.6] as const });
const film = (weight: number) => ({ weight: n(weight), ior: 1.3, thickness: n(380) });
const bumped = { texture: flatTexture([0.55, 0.45, 1]), scale: 1 };

/** All are white, so all should vanish in a furnace. */
const MATERIALS: Record<string, SurfaceMaterial> = {
  lambertian: { type: "lambertian", color: white },
  ...Object.fromEntries([0, 0.05, 0.6, 1, 3].map((fuzz) => [`fuzz ${fuzz}`, { type: "metal", color: white, fuzz }])),
  "smooth glass": { type: "glass", color: white, ior: 1.5, roughness: n(0) },
  "frosted glass": { type: "glass", color: white, ior: 1.5, roughness: n(0.3) },
  "ground diamond": { type: "glass", color: white, ior: 2.4, roughness: n(0.9) },
  "rough bubble": { type: "glass", color: white, ior: 0.75, roughness: n(0.5) },
  "polished metal": pbrWith({ metallic: n(1), roughness: n(0.1) }),
  "rough metal": pbrWith({ metallic: n(1) }),
  "brushed metal": pbrWith({ metallic: n(1), roughness: n(0.25), anisotropy: brushed(0.75) }),
  "smooth plastic": pbrWith({ roughness: n(0) }),
  "brushed plastic": pbrWith({ roughness: n(0.4), anisotropy: brushed(0.4) }),
  "half metal": pbrWith({ roughness: n(0.7), metallic: n(0.5), specular: n(0.5) }),
  "specular-glossiness": pbrWith({ roughness: n(0.6), ior: 1000, specularColor: { value: [0.4, 0.4, 0.4] } }),
  window: pbrWith({ roughness: n(0), transmission: n(1) }),
  "thin, milky wall": pbrWith({ roughness: n(0.45), transmission: n(0.6) }),
  "milky solid": pbrWith({ ...solid, roughness: n(0.6), transmission: n(0.7), specular: n(0.3) }),
  "smooth coat": pbrWith({ roughness: n(0.5), clearcoat: { weight: n(1), roughness: n(0) } }),
  "bumpy coat": pbrWith({ clearcoat: { weight: n(0.8), roughness: n(0.15), normalMap: bumped } }),
  velvet: pbrWith({ sheen: { color: white, roughness: n(0.3) } }),
  leaf: pbrWith({ roughness: n(0.4), diffuseTransmission: { weight: n(0.4), color: white } }),
  "milky leaf": pbrWith({ transmission: n(0.3), diffuseTransmission: { weight: n(1), color: white } }),
  "filmed metal": pbrWith({ metallic: n(1), roughness: n(0.3), iridescence: film(0.7) }),
  "filmed glass": pbrWith({ ...solid, roughness: n(0), iridescence: film(1) }),
  "filmed, frosted glass": pbrWith({ ...solid, roughness: n(0.3), iridescence: film(0.8) }),
  prism: pbrWith({ ...solid, roughness: n(0), dispersion: 2 }),
  "frosted prism": pbrWith({ ...solid, roughness: n(0.4), dispersion: 5 }),
  everything: pbrWith({
    ...solid,
    transmission: n(0.5),
    metallic: n(0.3),
    roughness: n(0.35),
    anisotropy: brushed(0.5),
    sheen: { color: white, roughness: n(0.8) },
    clearcoat: { weight: n(0.5), roughness: n(0.2) },
  }),
};

describe.each(Object.entries(MATERIALS))("%s", (_, material) => {
  const twoSided = material.type === "glass" || (material.type === "pbr" && material.volume !== undefined);
  describe.each(twoSided ? ["outside", "inside"] : ["outside"])("from %s", (side) => {
    const make = bsdfOf(material, side === "outside");

    test("samples follow the density and agree with evaluate", () => {
      for (const cos of [0.92, 0.2]) assertConsistent(make, directionAt(cos));
    });

    test("vanishes in a furnace", () => {
      for (const cos of [1, 0.75, 0.4, 0.1]) {
        const [albedo] = albedoOf(make, directionAt(cos));
        expect(albedo, `cos ${cos}`).toBeLessThan(1.01);
        expect(albedo, `cos ${cos}`).toBeGreaterThan(0.98);
      }
    });
  });
});

test.each([0, 0.3, 0.9])(
  "under a film, at roughness %d, the base gets what the brightest channel leaves",
  (roughness) => {
    for (const transmission of [n(0), n(1)]) {
      const make = bsdfOf(pbrWith({ roughness: n(roughness), transmission, iridescence: { ...film(1), ior: 2 } }));
      for (const cos of [0.92, 0.2]) {
        assertConsistent(make, directionAt(cos));
        expect(Math.max(...albedoOf(make, directionAt(cos)))).toBeCloseTo(1, 1.6);
      }
    }
  },
);

test("a quarter-wave film of index √n puts out green reflections, and a half-wave film changes nothing", () => {
  const green = (waves: number) => {
    const iridescence = { weight: n(1), ior: 1.5, thickness: n((waves * 545) / 1.5) };
    const black = pbrWith({ color: { value: [0, 0, 0] }, roughness: n(0), ior: 2.25, iridescence });
    return albedoOf(bsdfOf(black), directionAt(1))[1];
  };
  expect(green(1 / 4)).toBeLessThan(0.003);
  expect(green(1 / 2)).toBeCloseTo((1.25 / 3.25) ** 2, 2);
});

const unit = fc.oneof(
  fc.constantFrom(0, 1, 1e-7, 1 - 1e-7),
  fc.integer({ min: 0, max: 1000 }).map((i) => i / 1000),
);
const color: fc.Arbitrary<Color> = fc.oneof(fc.constant(white.value), fc.tuple(unit, unit, unit));
const texture = color.map(flatTexture);
const maybe = <T>(part: fc.Arbitrary<T>) => fc.option(part, { nil: undefined, freq: 2 });
/** A textured 0 is not known while staging, as when only some lanes hold it. */
const number = fc.oneof(unit.map(n), fc.record({ value: fc.constant(1), texture }));
const colorInput = fc.record({ value: color, texture: maybe(texture) });
const ior = fc.constantFrom(1, 1.000001, 1.01, 1.33, 1.5, 2.4, 10, 1000);

const anyMaterial: fc.Arbitrary<SurfaceMaterial> = fc.oneof(
  fc.record({ type: fc.constant("metal"), color: colorInput, fuzz: fc.oneof(unit, fc.constantFrom(1e-30, 2, 1e30)) }),
  fc.record({ type: fc.constant("glass"), color: colorInput, ior, roughness: number }),
  {
    weight: 6,
    arbitrary: fc.record({
      type: fc.constant("pbr"),
      color: colorInput,
      metallic: number,
      roughness: number,
      ior,
      specular: number,
      specularColor: fc.oneof(colorInput, fc.constant({ value: [30, 2, 0] as const })),
      transmission: maybe(number),
      volume: maybe(fc.constant(solid.volume)),
      clearcoat: maybe(
        fc.record({ weight: number, roughness: number, normalMap: maybe(fc.record({ texture, scale: unit })) }),
      ),
      dispersion: maybe(fc.constantFrom(0.3, 100)),
      diffuseTransmission: maybe(fc.record({ weight: number, color: colorInput })),
      iridescence: maybe(
        fc.record({
          weight: number,
          ior: fc.constantFrom(1, 1.3, 10),
          thickness: fc.constantFrom(0, 0.5, 300, 1e5).map(n),
        }),
      ),
      sheen: maybe(fc.record({ color: colorInput, roughness: number })),
      anisotropy: maybe(
        fc.record({ strength: unit, direction: fc.constant([0, 1] as const), texture: maybe(texture) }),
      ),
    }),
  },
);

test("no material gains energy", () => {
  const view = fc.integer({ min: 5, max: 100 }).map((i) => directionAt(i / 100, i));
  fc.assert(
    fc.property(anyMaterial, fc.boolean(), view, (material, front, wo) => {
      expect(Math.max(...albedoOf(bsdfOf(material, front), wo))).toBeLessThan(1.02);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("results are finite and not negative, for any material and at the edge of every range", () => {
  const ends = [0, 0.5, 1 - 2 ** -24];
  const rows = [1, 0.9999999, 0.745356, 0.3, 1e-3, 1e-8, 1e-35].flatMap((cos) => {
    const [x, y, z] = directionAt(cos, 0);
    const lights = [
      [x, y, z],
      [-x, -y, z],
      [-x, -y, -z],
      [x, y, -z],
      [0, 0, 1],
      [0, 0, -1],
      [-1, 0, 0],
      [0, 1, 1e-35],
      [0, 1, -1e-35],
    ];
    return ends.flatMap((u) => lights.map((wi, i) => [x, y, z, ...wi, u, ends[i % 3], ends[Math.floor(i / 3)]]));
  });
  const columns = rows[0].map((_, column) => rows.map((row) => row[column]));
  fc.assert(
    fc.property(anyMaterial, fc.boolean(), (material, front) => {
      const results = compileColumns((...inputs) => {
        const [wo, wi, u] = [0, 3, 6].map((i) => vec3(inputs[i], inputs[i + 1], inputs[i + 2]));
        const bsdf = bsdfOf(material, front)(wo);
        const [evaluated, sample] = [bsdf.evaluate(wi), bsdf.sample(u)];
        // Multiple importance sampling squares the densities.
        return [evaluated.value, evaluated.pdf, evaluated.pdf.square(), sample.weight, sample.pdf, sample.wi.abs()];
      }, 9)(...columns);
      const faults = results.flatMap((result, output) => {
        const row = result.findIndex((value) => !(value >= 0 && value < Infinity));
        return row < 0 ? [] : [{ output, value: result[row], inputs: rows[row] }];
      });
      expect(faults).toEqual([]);
    }),
    { seed: 2, numRuns: 150 },
  );
});
