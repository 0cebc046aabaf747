/** The lobes of Ou, Xie, Krishnamachari and Pellacini 2012, "ISHair: Importance Sampling for Hair Scattering". */
import { asin, atan2, bool, cos, type Float, float, sinCos, tan, type Vec3 } from "@rayfarm/jit";
import type { BsdfValue } from "./bsdf.js";
import { FiberFrame } from "./fiber.js";
import { type Lobe, type LobeSample, shareOf } from "./lobe.js";

/** A Cauchy distribution about 0, cut to a range. */
class Cauchy {
  readonly #from: Float;
  readonly #span: Float;

  constructor(
    readonly width: Float,
    low: Float,
    high: Float,
  ) {
    this.#from = atan2(low, width);
    this.#span = atan2(high, width).sub(this.#from).max(1e-7);
  }

  pdf(x: Float): Float {
    return this.width.div(x.square().add(this.width.square()).mul(this.#span));
  }

  sample(u: Float): Float {
    return tan(this.#from.add(this.#span.mul(u))).mul(this.width);
  }
}

export interface CauchyFiber {
  tangent: Vec3;
  color: Vec3;
  /** Of the half angle, toward the tip. */
  shift: Float;
  /** Along the fibre, and around it. */
  roughness: Float;
  radialRoughness: Float;
  transmits: boolean;
}

/** Nearer to the fibre's direction than this cosine, the density has no bound. */
const LEAST_COS = 1e-3;

/** Blender's Hair BSDF: one lobe, in front of the fibre or behind it, whose value is its density times a colour. */
export class CauchyHair implements Lobe {
  readonly allDelta = false;
  readonly transmits = true;
  readonly share: Float;
  readonly #frame: FiberFrame;
  /** The half angle's offset is half the inclination plus this. */
  readonly #middle: Float;
  readonly #along: Cauchy;
  readonly #around: Cauchy;

  constructor(
    wo: Vec3,
    readonly fiber: CauchyFiber,
  ) {
    this.share = shareOf(fiber.color);
    this.#frame = new FiberFrame(wo, fiber.tangent);
    this.#middle = asin(this.#frame.outgoing.sin).mul(0.5).sub(fiber.shift);
    const [along, around] = [fiber.roughness, fiber.radialRoughness].map((width) => width.clamp(0.001, 1));
    this.#along = new Cauchy(along, this.#middle.sub(Math.PI / 4), this.#middle.add(Math.PI / 4));
    this.#around = new Cauchy(around, float(-Math.PI / 2), float(Math.PI / 2));
  }

  evaluate(wi: Vec3): BsdfValue {
    const angles = this.#frame.anglesOf(wi);
    const [azimuth, { width }] = [angles.azimuth.abs(), this.#around];
    const around = this.fiber.transmits
      ? azimuth.ge(Math.PI / 2).select(this.#around.pdf(azimuth.sub(Math.PI)), 0)
      : azimuth.lt(width.mul(Math.PI)).select(cos(azimuth.div(width).mul(0.5)).max(0).div(width.mul(4)), 0);
    const along = this.#along.pdf(asin(angles.sin).mul(0.5).add(this.#middle)).div(angles.cos.max(LEAST_COS).mul(2));
    const pdf = along.mul(around);
    return { value: this.fiber.color.mul(pdf), pdf };
  }

  sample(u: Vec3): LobeSample {
    const inclination = sinCos(this.#along.sample(u.x).sub(this.#middle).mul(2));
    const azimuth = this.fiber.transmits
      ? this.#around.sample(u.y).add(Math.PI)
      : asin(u.y.mul(2).sub(1)).mul(2).mul(this.#around.width);
    const wi = this.#frame.directionAt(inclination, azimuth);
    const { pdf } = this.evaluate(wi);
    const valid = pdf.gt(0);
    return {
      wi,
      weight: this.fiber.color.where(valid, 0),
      pdf,
      isDelta: bool(false),
      isDiffuse: bool(false),
      isTransmission: bool(this.fiber.transmits),
      valid,
    };
  }
}
