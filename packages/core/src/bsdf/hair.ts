/** Chiang, Bitterli, Tappan and Burley 2016, "A Practical and Controllable Hair and Fur Model for Production Path Tracing". */
import {
  asin,
  bool,
  exp,
  type Float,
  float,
  log,
  polynomial,
  sinCos,
  sinCosTurns,
  type Vec3,
  vec3,
} from "@rayfarm/jit";
import type { BsdfValue } from "./bsdf.js";
import { FiberFrame, type Inclination } from "./fiber.js";
import { fresnelAt } from "./fresnel.js";
import { type Lobe, type LobeSample, shareOf, TINY } from "./lobe.js";

export interface Fiber {
  /** From root to tip, in the shading frame. */
  tangent: Vec3;
  /** Per radius of the fibre. */
  absorption: Vec3;
  roughness: Float;
  radialRoughness: Float;
  coat: Float;
  ior: Float;
  /** Of the cuticle's scales, in radians. */
  tilt: Float;
  /** The least variance of any lobe. */
  blur?: Float;
  /** Multiply the reflection, the transmission, and all later lobes. */
  weights?: readonly [Float, Float, Float];
}

const otherLeg = (x: Float): Float => x.square().oneMinus().max(0).sqrt();
const power20 = (x: Float): Float => x.square().square().mul(x).square().square();

/** Equations 7 and 8: what looks evenly rough from 0 to 1. */
function varianceOf(roughness: Float): Float {
  const beta = roughness.clamp(0.001, 1);
  return beta.mul(0.812).add(0.726).mul(beta).add(power20(beta).mul(3.7)).square();
}

function logisticScaleOf(roughness: Float): Float {
  const beta = roughness.clamp(0.001, 1);
  return power20(beta)
    .mul(5.372)
    .add(1.194)
    .mul(beta)
    .add(0.265)
    .mul(beta)
    .mul(Math.sqrt(Math.PI / 8));
}

/** Equation 9's divisor. */
const depthOf = (radialRoughness: Float): Float =>
  polynomial(radialRoughness, [5.969, -0.215, 2.532, -10.73, 5.574, 0.245]);

/** The absorption that makes a mass of hair look this colour, and its inverse. */
export const absorptionOfColor = (color: Vec3, radialRoughness: Float): Vec3 =>
  color.map((channel) =>
    channel.constant === 1 ? float(0) : log(channel.max(TINY)).div(depthOf(radialRoughness)).square(),
  );

export const colorOfAbsorption = (absorption: Vec3, radialRoughness: Float): Vec3 =>
  absorption.map((channel) =>
    exp(
      channel
        .max(0)
        .sqrt()
        .mul(depthOf(radialRoughness.clamp(0, 1)))
        .neg(),
    ),
  );

/** `melanin` runs from 0 to 1, as in Blender, whose spectra of the two pigments these are. */
export function absorptionOfMelanin(melanin: Float, redness: Float): Vec3 {
  if (melanin.constant === 0) return vec3(0);
  const concentration = log(melanin.oneMinus().max(1e-4)).neg();
  return vec3(0.506, 0.841, 1.653)
    .mix(vec3(0.343, 0.733, 1.924), redness)
    .mul(concentration);
}

/** A factor from 1 − `amount` to 1 + `amount`, for a strand's random number. */
export const variation = (amount: Float, random: Float): Float => random.mul(2).sub(1).mul(amount).add(1);

/** I₀(x)·e⁻ˣ, within 0.04%: its inverse square is nearly linear, and is fitted by a ratio of polynomials. */
const scaledBessel = (x: Float): Float =>
  polynomial(x, [1, 0.403166, 0.216605, 0.20325])
    .div(polynomial(x, [1, 2.376473, 2.747727, 0.999696, 1.277056]))
    .sqrt();

/** The light that leaves after some number of passes through the fibre. */
interface Order extends Inclination {
  attenuation: Vec3;
  chance: Float;
  variance: Float;
  /** The reciprocal of that, and of the longitudinal lobe's integral. */
  sharpness: Float;
  norm: Float;
  /** Where it goes; absent if all around. */
  azimuth?: Float;
}

/** Reflection (R), transmission (TT), the second reflection (TRT), and all the rest in one. White hair loses nothing. */
export class Hair implements Lobe {
  readonly allDelta = false;
  readonly transmits = true;
  readonly share: Float;
  readonly #frame: FiberFrame;
  readonly #orders: Order[];
  readonly #scale: Float;
  /** The share of the logistic distribution that lies below −π. */
  readonly #tail: Float;

  constructor(wo: Vec3, fiber: Fiber) {
    const blurred = (value: Float): Float => (fiber.blur === undefined ? value : value.max(fiber.blur));
    this.#frame = new FiberFrame(wo, fiber.tangent);
    this.#scale = blurred(logisticScaleOf(fiber.radialRoughness));
    this.#tail = exp(float(Math.PI).div(this.#scale).min(60)).add(1).reciprocal();

    const [{ outgoing, offset }, ior] = [this.#frame, fiber.ior.max(1.0001)];
    const inner = offset.mul(outgoing.cos).div(ior.square().sub(outgoing.sin.square()).sqrt()).clamp(-1, 1);
    const path = otherLeg(inner)
      .mul(2)
      .div(otherLeg(outgoing.sin.div(ior)));
    const pass = fiber.absorption.map((channel) => exp(channel.max(0).mul(path).neg()).min(1));
    const reflectance = fresnelAt(outgoing.cos.mul(otherLeg(offset)), ior);
    const [through, bounce] = [pass.mul(reflectance.oneMinus().square()), pass.mul(reflectance)];
    const rest = through
      .mul(bounce)
      .mul(bounce)
      .div(bounce.map((channel) => channel.oneMinus().max(1e-6)));
    const attenuations = [vec3(reflectance), through, through.mul(bounce), rest].map((attenuation, order) =>
      attenuation.mul(fiber.weights?.[Math.min(order, 2)].max(0) ?? 1),
    );
    this.share = attenuations.map(shareOf).reduce((sum, share) => sum.add(share));

    const variance = blurred(varianceOf(fiber.roughness));
    const coated = blurred(varianceOf(fiber.roughness.clamp(0.001, 1).mul(fiber.coat.clamp(0, 1).oneMinus())));
    const variances = [coated, variance.mul(0.25), variance.mul(4), variance.mul(4)];
    const turn = (a: Inclination, b: Inclination): Inclination => ({
      sin: a.sin.mul(b.cos).add(a.cos.mul(b.sin)),
      cos: a.cos.mul(b.cos).sub(a.sin.mul(b.sin)),
    });
    const once = sinCos(fiber.tilt.neg());
    const twice = turn(once, once);
    const tilts = [{ ...twice, sin: twice.sin.neg() }, once, turn(twice, twice)];
    const [entry, refracted] = [asin(offset), asin(inner)];
    this.#orders = attenuations.map((attenuation, order) => {
      const { sin, cos } = order < 3 ? turn(outgoing, tilts[order]) : outgoing;
      const sharpness = variances[order].reciprocal();
      return {
        attenuation,
        chance: shareOf(attenuation).div(this.share.max(TINY)),
        sin,
        cos: cos.abs(),
        variance: variances[order],
        sharpness,
        norm: sharpness.div(exp(sharpness.mul(-2).max(-60)).oneMinus()),
        azimuth:
          order < 3
            ? entry
                .sub(refracted.mul(order))
                .mul(2)
                .add(order * Math.PI)
            : undefined,
      };
    });
  }

  /** The logistic distribution, cut to one turn. */
  #around(angle: Float): Float {
    const wrapped = angle.sub(
      angle
        .mul(1 / (2 * Math.PI))
        .round()
        .mul(2 * Math.PI),
    );
    const sharpness = this.#scale.reciprocal();
    const falloff = exp(wrapped.abs().mul(sharpness).min(30).neg());
    return falloff.mul(sharpness.div(this.#tail.mul(-2).add(1))).div(falloff.add(1).square());
  }

  evaluate(wi: Vec3): BsdfValue {
    const { sin, cos, azimuth } = this.#frame.anglesOf(wi);
    let [value, pdf] = [vec3(0), float(0)];
    for (const order of this.#orders) {
      // d'Eon et al. 2011, with the exponent as a distance so that a narrow lobe keeps its precision.
      const apart = cos.sub(order.cos).square().add(sin.add(order.sin).square()).mul(order.sharpness);
      const along = scaledBessel(cos.mul(order.cos).mul(order.sharpness)).mul(exp(apart.min(60).mul(-0.5)));
      const around = order.azimuth === undefined ? 1 / (2 * Math.PI) : this.#around(azimuth.sub(order.azimuth));
      const density = along.mul(order.norm).mul(around);
      [value, pdf] = [value.add(order.attenuation.mul(density)), pdf.add(order.chance.mul(density))];
    }
    return { value, pdf };
  }

  sample(u: Vec3): LobeSample {
    let end = float(0);
    const ranges = this.#orders.map(({ chance }) => ({ start: end, isPast: u.z.ge((end = end.add(chance))) }));
    const pick = (of: (order: Order, index: number) => Float): Float =>
      this.#orders.map(of).reduceRight((later, own, index) => ranges[index].isPast.select(later, own));

    // A von Mises-Fisher lobe about the cone of mirror directions; only its inclination is kept.
    const [variance, axisSin, axisCos] = [pick((o) => o.variance), pick((o) => o.sin), pick((o) => o.cos)];
    const least = exp(float(-2).div(variance).max(-60));
    const drop = log(float(1).mix(least, u.x).max(TINY)).mul(variance).neg().clamp(0, 2);
    const turns = u.z
      .sub(pick((_, index) => ranges[index].start))
      .div(pick((o) => o.chance))
      .clamp(0, 1);
    const spread = drop
      .mul(float(2).sub(drop))
      .sqrt()
      .mul(sinCosTurns(turns.mul(0.5)).cos);
    const sin = drop.sub(1).mul(axisSin).add(spread.mul(axisCos)).clamp(-1, 1);

    const below = this.#tail.mix(this.#tail.oneMinus(), u.y);
    const logistic = log(below.div(below.oneMinus().max(TINY)).max(TINY))
      .mul(this.#scale)
      .clamp(-Math.PI, Math.PI);
    const azimuth = pick((order) => order.azimuth?.add(logistic) ?? u.y.mul(2 * Math.PI));

    const wi = this.#frame.directionAt({ sin, cos: otherLeg(sin) }, azimuth);
    const { value, pdf } = this.evaluate(wi);
    const flags = { isDelta: bool(false), isDiffuse: bool(false), isTransmission: ranges[0].isPast, valid: bool(true) };
    return { wi, weight: value.div(pdf.max(TINY)), pdf, ...flags };
  }
}
