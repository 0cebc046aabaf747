import { evaluate, float, vec3 } from "@rayfarm/jit";
import { describe, expect, test } from "vitest";
import { albedoOf, assertConsistent, directionAt, type MakeBsdf } from "../testing/bsdf-harness.js";
import { CauchyHair } from "./cauchy-hair.js";
import { Hair } from "./hair.js";

const tangent = vec3(0.8, -0.6, 0);

function fiber({ roughness = 0.3, radial = 0.3, coat = 0, tilt = 0.04, absorption = [0, 0, 0] }): MakeBsdf {
  const numbers = { roughness: float(roughness), radialRoughness: float(radial), coat: float(coat), tilt: float(tilt) };
  return (wo) =>
    new Hair(wo, {
      tangent,
      absorption: vec3(absorption[0], absorption[1], absorption[2]),
      ior: float(1.55),
      ...numbers,
    });
}

describe.each([
  { roughness: 0.3, radial: 0.3 },
  { roughness: 0.1, radial: 0.15, tilt: -0.1 },
  { roughness: 0.9, radial: 1, coat: 0.7 },
])("Chiang's fibre with %o", (settings) => {
  test("samples follow the density and agree with evaluate", () => {
    const make = fiber({ ...settings, absorption: [0.1, 0.5, 1.4] });
    for (const wo of [directionAt(0.9), directionAt(0.3, 2.2)]) assertConsistent(make, wo);
  });

  test("vanishes in a furnace when it absorbs nothing", () => {
    for (const cos of [1, 0.5, 0.05]) expect(albedoOf(fiber(settings), directionAt(cos))[0]).toBeCloseTo(1, 3);
  });
});

test("a ray through the middle keeps what Fresnel and Beer-Lambert leave", () => {
  const [reflectance, pass] = [(0.55 / 2.55) * (0.55 / 2.55), Math.exp(-2 * 0.5)];
  const expected = reflectance + ((1 - reflectance) * (1 - reflectance) * pass) / (1 - reflectance * pass);
  expect(albedoOf(fiber({ absorption: [0.5, 0.5, 0.5] }), [0, 0, 1])[0]).toBeCloseTo(expected, 4);
});

test("black hair mirrors light about the normal, and the scales turn that toward the root", () => {
  const along = (tilt: number) => {
    const make = fiber({ roughness: 0.01, radial: 0.01, tilt, absorption: [99, 99, 99] });
    return evaluate((u) => [make(vec3(0.36, 0.48, 0.8)).sample(vec3(u, u, 0.5)).wi], 0.5);
  };
  expect(along(0)).toEqual([-0.36, -0.48, 0.8].map((value) => expect.closeTo(value, 2)));
  const [x, y] = along(0.1);
  expect(0.8 * x - 0.6 * y).toBeCloseTo(-Math.sin(0.2), 2);
});

test.each([false, true])("the older Hair BSDF follows its density and gains no light (transmits: %s)", (transmits) => {
  const numbers = { shift: float(0.1), roughness: float(0.2), radialRoughness: float(0.4) };
  const make: MakeBsdf = (wo) => new CauchyHair(wo, { tangent, color: vec3(1), transmits, ...numbers });
  assertConsistent(make, directionAt(0.9));
  expect(albedoOf(make, directionAt(0.9))[0]).toBeGreaterThan(0.8);
  expect(albedoOf(make, directionAt(0.9))[0]).toBeLessThanOrEqual(1);
});
