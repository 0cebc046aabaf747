import { bool, type Float, float, int, type Vec3, vec3 } from "@rayfarm/jit";
import { type SubsurfaceMaterial, type SubsurfaceMethod, SUBSURFACE_METHODS } from "../media/subsurface.js";
import { sampleCosineHemisphere } from "../sampling.js";
import type { BsdfValue } from "./bsdf.js";
import { Ggx } from "./ggx.js";
import { type Lobe, type LobeSample, shareOf } from "./lobe.js";

export interface SubsurfaceOptions extends Omit<SubsurfaceMaterial, "method"> {
  method: SubsurfaceMethod;
  /** Of the boundary, for the methods that refract. */
  roughness: Float;
}

/** A channel whose radius is below this leaves where it entered. */
const MIN_RADIUS = 1e-8;

/** The part of `weight` that is left to a diffuse lobe. */
export const unscattered = (weight: Vec3, radius: Vec3): Vec3 =>
  weight.zip(radius, (share, length) => length.lt(MIN_RADIUS).select(share, 0));

/**
 * The way into a subsurface medium. No light sample can find it, so it counts as a delta. `weight` is about what comes
 * out again, so it includes the colour.
 */
export class SubsurfaceEntry implements Lobe {
  readonly allDelta = true;
  readonly transmits = false;
  readonly share: Float;
  readonly #weight: Vec3;

  constructor(
    readonly wo: Vec3,
    weight: Vec3,
    readonly options: SubsurfaceOptions,
  ) {
    this.#weight = weight.sub(unscattered(weight, options.radius));
    this.share = shareOf(this.#weight);
  }

  evaluate(): BsdfValue {
    return { value: vec3(0), pdf: float(0) };
  }

  /** Through a visible microfacet. Only the direction counts: the layer above has taken the reflection. */
  #refracted(u: Vec3, roughness: Float, ior: Float): Vec3 {
    const facets = new Ggx(this.wo, roughness.clamp(0, 1));
    const normal = facets.sampleNormal(u, facets.wo.z).normalize();
    const cos = normal.dot(facets.wo);
    const cosInside = cos.square().oneMinus().div(ior.square()).oneMinus().max(0).sqrt();
    return normal.mul(cos.div(ior).sub(cosInside)).sub(facets.wo.div(ior));
  }

  #direction(u: Vec3, ior: Float): Vec3 {
    const { method, roughness } = this.options;
    const diffuse = (first: Float): Vec3 => sampleCosineHemisphere(first, u.y).neg();
    if (method === "pbr" || method === "burley") return diffuse(u.x);
    if (method !== "random-walk-skin") return this.#refracted(u, roughness, ior);
    const isDiffuse = u.x.lt(0.5);
    const rest = u.x.mul(2).sub(isDiffuse.select(0, 1));
    return diffuse(rest).where(isDiffuse, this.#refracted(vec3(rest, u.y, 0), float(1), ior));
  }

  sample(u: Vec3): LobeSample {
    const { color, radius, anisotropy } = this.options;
    const ior = this.options.ior.clamp(1.01, 3.8);
    const method = int(SUBSURFACE_METHODS.indexOf(this.options.method));
    return {
      wi: this.#direction(u, ior),
      weight: this.#weight,
      pdf: float(0),
      isDelta: bool(true),
      isDiffuse: bool(true),
      valid: bool(true),
      subsurface: { enters: bool(true), color, radius, anisotropy, ior, method, random: u.z },
    };
  }
}
