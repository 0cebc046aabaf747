import { bool, exp, type Float, polynomial, type Vec3, vec3 } from "@rayfarm/jit";
import { sampleCosineHemisphere } from "../sampling.js";
import type { BsdfValue } from "./bsdf.js";
import { diffuseValue, type Lobe, type LobeSample, shareOf, TINY } from "./lobe.js";

/**
 * A thin layer of fibres as a linearly transformed cosine: Zeltner, Burley and Chiang 2022, "Practical
 * Multiple-Scattering Sheen Using Linearly Transformed Cosines". The fits to its tables are those of MaterialX.
 */
export class Microfiber implements Lobe {
  readonly allDelta = false;
  readonly transmits = false;
  readonly share: Float;
  /** Toward `wo`. */
  readonly albedo: Vec3;
  readonly #scale: Float;
  /** How far the cosine leans, along the surface. */
  readonly #shear: Vec3;

  constructor(wo: Vec3, color: Vec3, roughness: Float) {
    const [cos, r] = [wo.z.clamp(0, 1), roughness.clamp(0.01, 1)];
    const ratio = (above: number[], below: number[]): Float => polynomial(r, above).div(polynomial(r, below));
    const width = ratio([0, 0.0206607, 1.58491], [0.0379424, 1.32227, 1]);
    const middle = ratio([0, -0.193854, -1.14885, 1.7932, 0, -0.95943], [0.046391, 1]);
    const floor = ratio([0, 0.000654023, -0.0207818, 0.119681], [1.26264, -1.92021, 1]);
    const peak = exp(cos.sub(middle).div(width).square().mul(-0.5).max(-40)).div(width.mul(Math.sqrt(2 * Math.PI)));
    this.albedo = color.mul(peak.add(floor).clamp(0, 1));
    this.share = shareOf(this.albedo);

    this.#scale = cos
      .mul(2.58126)
      .add(r.mul(0.813703))
      .mul(r)
      .div(polynomial(cos, [1, r.mul(2.60994), 0.310327]));
    const divisor = cos.mul(r.mul(-1.71506).add(1.71228)).add(r.square().mul(1.34174)).add(0.0000254053);
    // The fit's factor √(1 − cos), over the length of `wo` along the surface.
    const lean = r
      .sub(1)
      .mul(r.square())
      .mul(r)
      .div(divisor.mul(cos.add(1).sqrt()));
    this.#shear = vec3(wo.x, wo.y, 0).mul(lean);
  }

  evaluate(wi: Vec3): BsdfValue {
    const original = vec3(wi.x, wi.y, 0)
      .mul(this.#scale)
      .add(this.#shear.mul(wi.z))
      .add(vec3(0, 0, wi.z));
    const pdf = this.#scale
      .div(original.lengthSquared().max(TINY))
      .square()
      .mul(wi.z.max(0))
      .mul(1 / Math.PI);
    return diffuseValue(this.albedo.mul(pdf), pdf);
  }

  sample(u: Vec3): LobeSample {
    const { x, y, z } = sampleCosineHemisphere(u.x, u.y);
    const wi = vec3(x, y, z.mul(this.#scale)).sub(this.#shear.mul(z)).normalize();
    const flags = { isDelta: bool(false), isDiffuse: bool(true), valid: bool(true) };
    return { wi, weight: this.albedo, pdf: this.evaluate(wi).pdf, ...flags };
  }
}
