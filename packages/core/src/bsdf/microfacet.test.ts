import { evaluate, float, type Vec3, vec3 } from "@rayfarm/jit";
import { expect, test } from "vitest";
import { albedoOf, directionAt } from "../testing/bsdf-harness.js";
import { reflectionAlbedo } from "./albedo.js";
import { dielectricRise, fresnel, MEAN_DIELECTRIC_RISE } from "./fresnel.js";
import { Ggx } from "./ggx.js";
import { RoughReflection } from "./rough-reflection.js";

const steps = (count: number) => Array.from({ length: count }, (_, i) => (i + 0.5) / count);
const cosineMean = (of: (cos: number) => number) => steps(50).reduce((sum, cos) => sum + (of(cos) * 2 * cos) / 50, 0);

const singleBounce = (roughness: number) => (wo: Vec3) =>
  new RoughReflection(new Ggx(wo, float(roughness)), () => vec3(1), float(1));

test.each([
  [0.25, 0.996],
  [0.5, 0.916],
  [1, 1 - Math.LN2],
])("one bounce at roughness %d keeps %d of the light, head-on", (roughness, kept) => {
  expect(albedoOf(singleBounce(roughness), [0, 0, 1])[0]).toBeCloseTo(kept, 2);
});

test("one bounce is D · V of the glTF specification, with the anisotropy of its extension", () => {
  const [v, l] = [directionAt(0.6, 0.3), directionAt(0.4, 3.9)];
  const length = Math.hypot(v[0] + l[0], v[1] + l[1], v[2] + l[2]);
  const h = v.map((component, axis) => (component + l[axis]) / length);
  const [ab, at] = [0.16, 0.16 + 0.84 * 0.49];
  // The axis is y.
  const d = 1 / (Math.PI * at * ab * ((h[1] / at) ** 2 + (h[0] / ab) ** 2 + h[2] ** 2) ** 2);
  const stretched = ([x, y, z]: number[]) => Math.hypot(at * y, ab * x, z);
  const visibility = 0.5 / (l[2] * stretched(v) + v[2] * stretched(l));

  const [value] = evaluate(() => {
    const ggx = new Ggx(vec3(v), float(0.4), { strength: float(0.7), axis: vec3(0, 1, 0) });
    return new RoughReflection(ggx, () => vec3(1), float(1)).evaluate(vec3(l)).value;
  });
  expect(value / (d * visibility * l[2])).toBeCloseTo(1, 5);
});

test("the fitted mean albedo is the mean of the table", () => {
  for (const roughness of [0.2, 0.5, 0.8, 1]) {
    const albedo = (cos: number, name: "white" | "meanWhite") =>
      evaluate(() => reflectionAlbedo(new Ggx(vec3(directionAt(cos)), float(roughness)))[name])[0];
    expect(Math.abs(cosineMean((cos) => albedo(cos, "white")) - albedo(1, "meanWhite"))).toBeLessThan(0.011);
  }
});

test("the dielectric curve is within 0.5% of Fresnel's equations", () => {
  for (const cos of steps(20)) {
    const [exact, rise] = evaluate(
      (c) => [fresnel(c, c.square().add(1.25).sqrt(), float(1.5)), dielectricRise(c)],
      cos,
    );
    expect((0.04 + 0.96 * rise) / exact).toBeCloseTo(1, 2);
  }
  expect(cosineMean((cos) => evaluate(dielectricRise, cos)[0])).toBeCloseTo(MEAN_DIELECTRIC_RISE, 3);
});
