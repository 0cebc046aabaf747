import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { type ReflectionAlbedo, reflectionAlbedo } from "./albedo.js";
import { Mirror } from "./delta.js";
import { dielectricRise, MEAN_DIELECTRIC_RISE, MEAN_METAL_RISE, metalRise } from "./fresnel.js";
import { type Anisotropy, Ggx } from "./ggx.js";
import { type Lobe, shareOf } from "./lobe.js";
import { RoughReflection } from "./rough-reflection.js";

/** What a substance reflects on one finish: `base` head-on, and `gain` more at a grazing angle. */
export interface Reflectance {
  base: Vec3;
  gain: Vec3;
  rise: (cos: Float) => Float;
  /** Toward `wo`. Exact for a dielectric, and an estimate for a metal. */
  albedo: Vec3;
}

/** A polished or rough surface. Substances that share a finish share one lobe, and so the cost of sampling it. */
export class Finish {
  /** Absent if the roughness is the constant 0. */
  readonly #rough: { ggx: Ggx; albedo: ReflectionAlbedo } | undefined;

  constructor(
    readonly wo: Vec3,
    roughness: Float,
    anisotropy?: Anisotropy,
  ) {
    if (roughness.constant === 0 && anisotropy === undefined) return;
    const ggx = new Ggx(wo, roughness, anisotropy);
    this.#rough = { ggx, albedo: reflectionAlbedo(ggx) };
  }

  metal(color: Vec3, weight: Float): Reflectance {
    return this.#reflectance(color, color.oneMinus(), weight, metalRise, MEAN_METAL_RISE);
  }

  /** Reflects `f0` head-on and `f90` at a grazing angle. */
  dielectric(f0: Vec3, f90: Float, weight: Float): Reflectance {
    return this.#reflectance(f0, vec3(f90).sub(f0), weight, dielectricRise, MEAN_DIELECTRIC_RISE);
  }

  #reflectance(base: Vec3, gain: Vec3, weight: Float, rise: Reflectance["rise"], meanRise: number): Reflectance {
    const albedo = this.#rough?.albedo;
    const scale = albedo === undefined ? vec3(weight) : boost(albedo, base.add(gain.mul(meanRise))).mul(weight);
    const single = base.add(gain.mul(albedo?.rise ?? rise(this.wo.z))).mul(albedo?.white ?? 1);
    return { base: base.mul(scale), gain: gain.mul(scale), rise, albedo: single.mul(scale) };
  }

  lobe(...reflectances: Reflectance[]): Lobe {
    const total = (each: (part: Reflectance) => Vec3): Vec3 =>
      reflectances.reduce((sum, part) => sum.add(each(part)), vec3(0));
    const albedo = total((part) => part.albedo);
    if (this.#rough === undefined) return new Mirror(this.wo, albedo);
    const at = (cos: Float): Vec3 => total(({ base, gain, rise }) => base.add(gain.mul(rise(cos))));
    return new RoughReflection(this.#rough.ggx, at, shareOf(albedo));
  }

  /** Reflects exactly `color` at every angle. */
  uniform(color: Vec3): Reflectance {
    const base = color.div(this.#rough?.albedo.white ?? 1);
    return { base, gain: vec3(0), rise: () => float(0), albedo: color };
  }
}

/**
 * Gives back the light that a single reflection loses among the facets, as a factor on that reflection (Turquin 2019,
 * "Practical multiple scattering compensation for microfacet models"). Each further bounce is tinted by the mean
 * reflectance, and their geometric series is that of Kulla and Conty 2017.
 */
export function boost({ white, meanWhite }: Omit<ReflectionAlbedo, "rise">, meanReflectance: Vec3): Vec3 {
  const escaping = white.oneMinus().mul(meanWhite);
  const trapped = meanWhite.oneMinus().mul(white);
  return meanReflectance.map((f) =>
    f
      .mul(escaping)
      .div(white.sub(f.mul(trapped)))
      .add(1),
  );
}
