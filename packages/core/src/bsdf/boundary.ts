import { type Bool, bool, type Float, type Vec3, vec3 } from "@rayfarm/jit";
import type { SpecularTransmission } from "./bsdf.js";
import { fresnel, normalReflectance } from "./fresnel.js";
import { shareOf, TINY } from "./lobe.js";

export interface BoundaryOptions {
  /** The far side's index of refraction over the near side's. */
  eta: Float;
  /** Tints what passes through. */
  color: Vec3;
  /** Scales the reflection, unless it is total. */
  specular: Float;
  /** Tints the head-on reflection. */
  specularColor: Vec3;
  /** Scales everything. */
  weight: Float;
  /** Takes the place of Fresnel's equations and of both speculars, unless the reflection is total. */
  reflectance?: (cos: Float) => Vec3;
}

/** What becomes of a ray at one flat piece of a boundary. */
export interface Split {
  cos: Float;
  /** Eta times the cosine of the refracted ray. */
  etaCosT: Float;
  reflectionChance: Float;
  /** Decides by a uniform random number. */
  reflects(u: Float): Bool;
  /** The ray that leaves, and its colour over its chance. */
  direction(reflects: Bool): Vec3;
  weight(reflects: Bool): Vec3;
}

export function shareOfBoundary({ color, weight }: BoundaryOptions): Float {
  return shareOf(color).mix(1, 0.1).mul(weight);
}

/** Snell's law and Fresnel's equations, for a unit `normal` on the side of `wo`. */
export function split(options: BoundaryOptions, wo: Vec3, normal: Vec3): Split {
  const { eta, color, weight } = options;
  const cos = wo.dot(normal);
  const tangential = wo.sub(normal.mul(cos));
  const etaCosT = eta.square().sub(tangential.lengthSquared()).max(0).sqrt();
  const given = options.reflectance?.(cos.max(0)).where(etaCosT.gt(0), 1);
  const { reflectionChance, tint } =
    given === undefined
      ? restyle(options, fresnel(cos.max(0), etaCosT, eta), etaCosT)
      : { reflectionChance: shareOf(given), tint: given.div(shareOf(given).max(TINY)) };
  const passing = given?.oneMinus().div(reflectionChance.oneMinus().max(1e-6)).mul(color) ?? color;
  return {
    cos,
    etaCosT,
    reflectionChance,
    // Within a mix, the number can round up to 1, and total reflection must still reflect.
    reflects: (u) => u.min(1 - 1e-7).lt(reflectionChance),
    direction: (reflects) =>
      normal.mul(reflects.select(cos, etaCosT.neg())).sub(tangential).mul(reflects.select(1, eta.reciprocal())),
    weight: (reflects) => tint.where(reflects, passing).mul(weight),
  };
}

export function transmissionOfBoundary(options: BoundaryOptions, wo: Vec3): SpecularTransmission {
  const facet = split(options, wo, vec3(0, 0, 1));
  return {
    color: facet.weight(bool(false)).mul(facet.reflectionChance.oneMinus()),
    reflectance: facet.reflectionChance,
  };
}

/** Applies KHR_materials_specular to an exact reflectance. */
function restyle(
  { eta, specular, specularColor }: BoundaryOptions,
  exact: Float,
  etaCosT: Float,
): { reflectionChance: Float; tint: Vec3 } {
  const scale = etaCosT.gt(0).select(specular, 1);
  if (specularColor.components.every((channel) => channel.constant === 1)) {
    return { reflectionChance: exact.mul(scale), tint: vec3(1) };
  }
  const f0 = normalReflectance(eta);
  const headOn = exact.oneMinus().div(f0.oneMinus().max(TINY));
  const reflectance = specularColor.map((channel) => channel.mul(f0).min(1).sub(f0).mul(headOn).add(exact).clamp(0, 1));
  const brightest = reflectance.maxComponent();
  return { reflectionChance: brightest.mul(scale), tint: reflectance.div(brightest.max(TINY)) };
}
