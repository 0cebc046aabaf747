import { type Bool, type Float, float, sinCosTurns, type Vec3, vec3 } from "@rayfarm/jit";
import { boundaryAlbedo, dielectricAlbedo, MAX_ROUGH_IOR, reflectionAlbedo } from "../../bsdf/albedo.js";
import { AshikhminShirley, Beckmann } from "../../bsdf/beckmann.js";
import type { BoundaryOptions } from "../../bsdf/boundary.js";
import { Mirror } from "../../bsdf/delta.js";
import { boost } from "../../bsdf/finish.js";
import { exactRise } from "../../bsdf/fresnel.js";
import { type Anisotropy, Ggx } from "../../bsdf/ggx.js";
import { type Lobe, shareOf, TINY } from "../../bsdf/lobe.js";
import { RoughBoundary } from "../../bsdf/rough-boundary.js";
import { RoughReflection } from "../../bsdf/rough-reflection.js";
import { BlurredWhere, DeltaWhere, Scaled } from "../../bsdf/scaled.js";
import { SmoothBoundary } from "../../bsdf/solid.js";
import { unitOr } from "../../shapes/surface.js";
import type { LobeFrame, Orientation } from "./lobe-frame.js";

const DISTRIBUTIONS = { ggx: Ggx, "multi-ggx": Ggx, beckmann: Beckmann, "ashikhmin-shirley": AshikhminShirley };
type Distribution = keyof typeof DISTRIBUTIONS;

/** Alpha is multiplied by `ratio` along the tangent, turned by `rotation` turns, and divided by it across. */
export interface Stretch {
  ratio: Float;
  tangent: Vec3;
  rotation: Float;
}

/** The stretch of Burley's anisotropy, from 0 to 1. */
export function burleyStretch(anisotropy: Float, rotation: Float, tangent: () => Vec3): Stretch | undefined {
  if (anisotropy.constant === 0) return undefined;
  return { ratio: anisotropy.clamp(0, 1).mul(0.9).oneMinus().sqrt().reciprocal(), tangent: tangent(), rotation };
}

/** Cycles takes facets as a mirror up to this alpha. */
const SINGULAR_ALPHA = Math.sqrt(2e-10);

/** One microfacet surface, whose lobes and albedos are as Cycles has them. */
export class Facets {
  readonly #orientation: Orientation;
  readonly #compensates: boolean;
  /** Isotropic and not blurred, for the albedo tables. Absent if the roughness is the constant 0. */
  readonly #tabulated: Ggx | undefined;
  /** Absent if it is a mirror in every lane. */
  readonly #rough: { facets: () => Ggx; isDelta: Bool } | undefined;

  constructor(frame: LobeFrame, normal: Vec3, given: Float, distribution: Distribution, stretch?: Stretch) {
    this.#orientation = frame.specular(normal);
    this.#compensates = distribution === "multi-ggx";
    const { wo } = this.#orientation;
    const [roughness, { minAlpha = float(0) }] = [given.clamp(0, 1), frame.point];
    if (roughness.constant !== 0) this.#tabulated = new Ggx(wo, roughness);
    else if (minAlpha.constant === 0) return;

    const alpha = roughness.square();
    const blur = (value: Float): Float => (minAlpha.constant === 0 ? value : value.max(minAlpha));
    let [least, anisotropy]: [Float, Anisotropy | undefined] = [blur(alpha), undefined];
    if (stretch !== undefined && alpha.constant !== 0) {
      const [along, across] = [alpha.mul(stretch.ratio), alpha.div(stretch.ratio)].map((side) => blur(side.min(1)));
      const { x, y } = this.#orientation.toLocal(stretch.tangent);
      const { sin, cos } = sinCosTurns(stretch.rotation.add(along.lt(across).select(0.25, 0)));
      const axis = unitOr(vec3(x.mul(cos).sub(y.mul(sin)), x.mul(sin).add(y.mul(cos)), 0), vec3(1, 0, 0));
      least = along.min(across);
      anisotropy = { axis, strength: along.sub(across).abs().div(least.oneMinus().max(TINY)).sqrt() };
      this.#tabulated = new Ggx(wo, along.mul(across).sqrt().sqrt());
    }
    const facets = (): Ggx =>
      new DISTRIBUTIONS[distribution](wo, least === alpha ? roughness : least.sqrt(), anisotropy);
    this.#rough = { facets, isDelta: blur(alpha).le(SINGULAR_ALPHA) };
  }

  /** Between the view and the normal. */
  get cos(): Float {
    return this.#orientation.wo.z.clamp(0, 1);
  }

  /** The factor that gives back the light lost between facets, which reflect `mean` on average. */
  boost(mean: Vec3): Vec3 {
    return this.#compensates && this.#tabulated ? boost(reflectionAlbedo(this.#tabulated), mean.min(1)) : vec3(1);
  }

  /** A dielectric whose head-on reflectance is changed to `f0`. Layers beneath it get what its `albedo` leaves. */
  dielectric(f0: Vec3, eta: Float): { reflectance: (cos: Float) => Vec3; scale: Vec3; albedo: Vec3 } {
    const reflectance = (cos: Float): Vec3 => f0.mix(1, exactRise(cos, eta));
    // Cycles' table knows no total reflection: under an index below 1, the layers get what its reciprocal would leave.
    const smooth = f0.mix(1, exactRise(this.cos, eta.max(eta.reciprocal())));
    if (this.#tabulated === undefined) return { reflectance, scale: vec3(1), albedo: smooth };
    const table = dielectricAlbedo(this.#tabulated, eta);
    const albedo = f0.mix(1, table.rise);
    if (!this.#compensates) return { reflectance, scale: vec3(1), albedo };
    const scale = boost(table, f0.mix(1, meanRise(eta)));
    return { reflectance, scale, albedo: albedo.mul(scale).mul(table.white) };
  }

  #either(smooth: Lobe, makeRough: (facets: Ggx) => Lobe): Lobe {
    if (this.#rough === undefined) return smooth;
    const { facets, isDelta } = this.#rough;
    // A surface that is only ever rough by blurring is smooth for most paths.
    if (this.#tabulated === undefined) return new BlurredWhere(smooth, () => makeRough(facets()), isDelta.not());
    return new DeltaWhere(makeRough(facets()), isDelta);
  }

  /** `reflectance` goes by the cosine between the view and a facet. `albedo` is a guess, for choosing among lobes. */
  reflection(reflectance: (cos: Float) => Vec3, albedo: Vec3, flip = (lobe: Lobe): Lobe => lobe): Lobe {
    const mirror = new Mirror(this.#orientation.wo, albedo.x.constant === 0 ? albedo : reflectance(this.cos));
    const lobe = this.#either(mirror, (facets) => new RoughReflection(facets, reflectance, shareOf(albedo)));
    return this.#orientation.place(flip(lobe));
  }

  /** Reflects and refracts, each times its own colour. */
  boundary(given: Omit<BoundaryOptions, "weight" | "color">, reflected: Vec3, refracted: Vec3, mean = refracted): Lobe {
    const options = { ...given, color: vec3(1), weight: float(1) };
    // At an index of 1, all facets send a ray the same way, and that has no density.
    const eta = given.eta.sub(1).abs().lt(1e-3).select(1.001, given.eta);
    const smooth = new SmoothBoundary(this.#orientation.wo, options);
    const lobe = this.#either(smooth, (facets) => new RoughBoundary(facets, { ...options, eta }, float(1)));
    let scale = vec3(1);
    if (this.#compensates && this.#tabulated) {
      const white = boundaryAlbedo(this.#tabulated, eta.clamp(1 / MAX_ROUGH_IOR, MAX_ROUGH_IOR), float(1));
      scale = boost({ white, meanWhite: white }, mean.min(1));
    }
    const [above, below] = [reflected.mul(scale), refracted.mul(scale)];
    const tint = (wi: Vec3): Vec3 => above.where(wi.z.gt(0), below);
    return this.#orientation.place(new Scaled(lobe, tint, shareOf(refracted).mix(shareOf(reflected), 0.1)));
  }
}

/** The mean of `exactRise` over the hemisphere, from the fits of Kulla and Conty 2017 to the mean reflectance. */
function meanRise(eta: Float): Float {
  const inside = eta.mul(0.130607).add(0.965241).mul(eta).neg().add(0.1014).mul(eta).add(0.997118);
  const mean = eta.lt(1).select(inside, eta.sub(1).div(eta.mul(1.00071).add(4.08567)));
  const f0 = eta.sub(1).div(eta.add(1)).square();
  return mean.sub(f0).div(f0.oneMinus().max(TINY)).clamp(0, 1);
}
