/** What every BSDF must pass. */
import { compileColumns, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import type { Bsdf } from "../bsdf/bsdf.js";
import { assertFollowsDensity } from "./chi-square.js";
import { latticePoints } from "./lattice.js";

export type MakeBsdf = (wo: Vec3) => Bsdf;
export type Direction = [x: number, y: number, z: number];

export function directionAt(cos: number, azimuth = 0.6): Direction {
  const sin = Math.sqrt(1 - cos * cos);
  return [sin * Math.cos(azimuth), sin * Math.sin(azimuth), cos];
}

const staged = (direction: Direction): Vec3 => vec3(direction).map((component) => component.spread());
const mean = (column: Float32Array): number => column.reduce((sum, value) => sum + value, 0) / column.length;

const POINTS = latticePoints(1 << 13);

/** The mean of `measure` over evenly spread samples. */
function averages(measure: (u: Vec3) => (Float | Vec3)[]): number[] {
  return compileColumns((x, y, z) => measure(vec3(x, y, z)))(...POINTS).map(mean);
}

/** The furnace: the colour of the surface, lit evenly from all sides, as seen from `wo`. */
export function albedoOf(make: MakeBsdf, wo: Direction): number[] {
  return averages((u) => [make(staged(wo)).sample(u).weight]);
}

/** The same, split into what is reflected and what is transmitted. */
export function albedoBySide(make: MakeBsdf, wo: Direction): { reflected: number[]; transmitted: number[] } {
  const sums = averages((u) => {
    const { wi, weight } = make(staged(wo)).sample(u);
    return [weight.where(wi.z.gt(0), 0), weight.where(wi.z.lt(0), 0)];
  });
  return { reflected: sums.slice(0, 3), transmitted: sums.slice(3) };
}

/** Throws unless samples are unit vectors that follow the density, and agree with `evaluate` and with the flags. */
export function assertConsistent(make: MakeBsdf, wo: Direction): void {
  const difference = (a: Float, b: Float) => a.sub(b).abs().div(a.add(b).max(1e-6));
  let allDelta = false as boolean;
  const errors = averages((u) => {
    const bsdf = make(staged(wo));
    const { wi, weight, pdf, isDelta } = bsdf.sample(u);
    const evaluated = bsdf.evaluate(wi);
    const smooth = isDelta.not().and(pdf.gt(0));
    allDelta = bsdf.allDelta;
    return [
      wi.length().sub(1).abs().mul(100),
      smooth.select(difference(pdf, evaluated.pdf), 0),
      smooth.select(weight.zip(evaluated.value.div(evaluated.pdf.max(1e-30)), difference).maxComponent(), 0),
      isDelta.or(smooth).select(0, weight.sum()),
      smooth.and(wi.z.lt(0).and(!bsdf.transmits).or(bsdf.allDelta)).select(float(1), 0),
    ];
  });
  const faults = [
    "a direction is not of unit length",
    "sample and evaluate give different densities",
    "the weight is not value / pdf",
    "a sample with no density has weight",
    "allDelta or transmits is wrong",
  ].filter((_, i) => !(errors[i] < 1e-3));
  if (faults.length > 0) throw new Error(`At wo = ${wo.join(", ")}: ${faults.join("; ")} (${errors.join(", ")}).`);
  if (allDelta) return;

  assertFollowsDensity({
    sample(u) {
      const { wi, pdf, isDelta } = make(staged(wo)).sample(u);
      return { direction: wi, counted: isDelta.not().and(pdf.gt(0)) };
    },
    pdf: (wi) => make(staged(wo)).evaluate(wi).pdf,
  });
}
