import { type Bool, type Float, type Vec3, vec3 } from "@rayfarm/jit";
import { boundaryAlbedo, MAX_ROUGH_IOR } from "./albedo.js";
import { type BoundaryOptions, shareOfBoundary, split, transmissionOfBoundary } from "./boundary.js";
import type { SpecularTransmission } from "./bsdf.js";
import { DeltaLobe, Mirror } from "./delta.js";
import { Flipped } from "./flipped.js";
import { normalReflectance } from "./fresnel.js";
import { Ggx } from "./ggx.js";
import type { Lobe } from "./lobe.js";
import { RoughBoundary } from "./rough-boundary.js";

export interface SolidOptions extends Omit<BoundaryOptions, "eta"> {
  ior: Float;
  roughness: Float;
  /** Whether the ray comes from outside. */
  entering: Bool;
}

/** The surface of a clear solid. Light that goes in and comes out again is tinted by `color` once in all. */
export function solidSurface(wo: Vec3, { ior, roughness, entering, ...look }: SolidOptions): Lobe {
  const color = look.color.map((channel) => channel.sqrt());
  if (ior.constant === 1 && look.reflectance === undefined) return new Flipped(new Mirror(wo, color.mul(look.weight)));
  const toEta = (index: Float): Float => entering.select(index, index.reciprocal());
  if (roughness.constant === 0) return new SmoothBoundary(wo, { ...look, color, eta: toEta(ior) });

  // At an index of 1, all facets send a ray the same way, and that has no density.
  const eta = toEta(
    ior
      .sub(1)
      .abs()
      .lt(1e-3)
      .select(1.001, ior.clamp(1 / MAX_ROUGH_IOR, MAX_ROUGH_IOR)),
  );
  const ggx = new Ggx(wo, roughness);
  const strength = normalReflectance(eta).mul(look.specularColor.maxComponent().min(1).oneMinus()).oneMinus();
  // What a single event loses among the facets is given back in proportion.
  const weight = look.weight.div(boundaryAlbedo(ggx, eta, look.specular.mul(strength)));
  return new RoughBoundary(ggx, { ...look, color, eta, weight }, shareOfBoundary({ ...look, color, eta }));
}

export class SmoothBoundary extends DeltaLobe {
  readonly share: Float;

  constructor(
    readonly wo: Vec3,
    readonly options: BoundaryOptions,
  ) {
    super();
    this.share = shareOfBoundary(options);
  }

  specularTransmission(): SpecularTransmission {
    return transmissionOfBoundary(this.options, this.wo);
  }

  protected scatter(u: Vec3): { wi: Vec3; weight: Vec3 } {
    const facet = split(this.options, this.wo, vec3(0, 0, 1));
    const reflects = facet.reflects(u.z);
    return { wi: facet.direction(reflects), weight: facet.weight(reflects) };
  }
}
