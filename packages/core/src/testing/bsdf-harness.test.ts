import { bool, float, type Vec3, vec3 } from "@rayfarm/jit";
import { expect, test } from "vitest";
import { Basis } from "../basis.js";
import type { Bsdf } from "../bsdf/bsdf.js";
import { Lambertian } from "../bsdf/lambertian.js";
import { conePdf, sampleCone } from "../sampling.js";
import { albedoOf, assertConsistent, directionAt } from "./bsdf-harness.js";
import { assertFollowsDensity } from "./chi-square.js";
import { bsdfOf, pbrWith } from "./flat-materials.js";

const wo = directionAt(0.7);

/** Draws its directions from one BSDF, and claims all else of another, so only chi-square can tell. */
const impostor = (drawn: Bsdf, claimed: Bsdf): Bsdf => ({
  allDelta: false,
  transmits: false,
  evaluate: (wi) => claimed.evaluate(wi),
  sample(u) {
    const { wi } = drawn.sample(u);
    const { value, pdf } = claimed.evaluate(wi);
    return { wi, pdf, weight: value.div(pdf.max(1e-20)), isDelta: bool(false), isDiffuse: bool(true) };
  },
});

test("catches the density of a roughness that is 3% off", () => {
  const metal = (value: number) => bsdfOf(pbrWith({ metallic: { value: 1 }, roughness: { value } }));
  assertConsistent((view) => impostor(metal(0.3)(view), metal(0.3)(view)), wo);
  expect(() => assertConsistent((view) => impostor(metal(0.3)(view), metal(0.31)(view)), wo)).toThrow(/chi-square/);
});

test("catches a weight that is not value / pdf, and sees the energy that it adds", () => {
  class TooBright extends Lambertian {
    override sample(u: Vec3) {
      return { ...super.sample(u), weight: vec3(1.02) };
    }
  }
  expect(() => assertConsistent(() => new TooBright(vec3(1)), wo)).toThrow(/weight is not/);
  expect(albedoOf(() => new TooBright(vec3(1)), wo)[0]).toBeCloseTo(1.02);
});

test.each([1, 1e-2, 1e-5])("a cone of height %d passes, and fails with a density that is 2% high", (height) => {
  const axis = vec3(directionAt(0.3));
  const cone = (scale: number) => ({
    sample: (u: Vec3) => ({
      direction: Basis.around(axis).toWorld(sampleCone(u.x, u.y, float(height))),
      counted: bool(true),
    }),
    pdf: (direction: Vec3) =>
      direction
        .sub(axis)
        .lengthSquared()
        .lt(2 * height)
        .select(conePdf(float(height)).mul(scale), 0),
  });
  assertFollowsDensity(cone(1));
  expect(() => assertFollowsDensity(cone(1.02))).toThrow(/integrates to 1.0[12]/);
});
