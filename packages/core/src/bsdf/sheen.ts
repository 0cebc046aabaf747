import { bool, exp, type Float, float, log, type Vec3 } from "@rayfarm/jit";
import { sampleCone } from "../sampling.js";
import type { BsdfValue } from "./bsdf.js";
import { diffuseValue, type Lobe, type LobeSample, MIN_COS, TINY } from "./lobe.js";

/** Below this, the sheen is a ring too thin to sample or to see. */
export const MIN_SHEEN_ROUGHNESS = 0.1;

const PDF = 1 / (2 * Math.PI);

/** The five constants of the shadowing fit, at an alpha of 1 and of 0. */
const SHADOWING = [
  [21.5473, 25.3245],
  [3.82987, 3.32435],
  [0.19823, 0.16801],
  [-1.9776, -1.27393],
  [-4.32054, -4.85967],
];

/**
 * The glow of upright fibres, as KHR_materials_sheen gives it: Conty and Kulla 2017, "Production Friendly Microfacet
 * Sheen BRDF". It is brightest near the horizon, so directions are drawn uniformly.
 */
export class Sheen implements Lobe {
  readonly allDelta = false;
  readonly transmits = false;
  readonly #exponent: Float;
  readonly #fit: Float[];
  readonly #pivot: Float;
  readonly #woShadowing: Float;
  readonly #scale: Float;

  constructor(
    readonly wo: Vec3,
    readonly color: Vec3,
    roughness: Float,
    readonly share: Float,
  ) {
    const alpha = roughness.clamp(MIN_SHEEN_ROUGHNESS, 1).square();
    const cos = wo.z.max(MIN_COS);
    this.#exponent = float(0.5).div(alpha);
    this.#fit = SHADOWING.map(([rough, smooth]) => float(rough).mix(smooth, alpha.oneMinus().square()));
    this.#pivot = this.#logLambda(float(0.5)).mul(2);
    this.#woShadowing = this.#lambda(cos).add(1);
    this.#scale = this.#exponent.add(1).div(cos.mul(4 * Math.PI));
  }

  #logLambda(x: Float): Float {
    const [a, b, c, d, e] = this.#fit;
    const power = exp(log(x.max(TINY)).mul(c));
    return a.div(power.mul(b).add(1)).add(d.mul(x)).add(e);
  }

  #lambda(cos: Float): Float {
    const curve = this.#logLambda(cos.min(cos.oneMinus()));
    return exp(cos.lt(0.5).select(curve, this.#pivot.sub(curve)));
  }

  evaluate(wi: Vec3): BsdfValue {
    const above = wi.z.gt(0);
    const half = wi.add(this.wo);
    const sinSquared = half.x.square().add(half.y.square()).div(half.lengthSquared()).clamp(TINY, 1);
    // The floor keeps clear of subnormal numbers, which are slow on x86.
    const fibres = exp(log(sinSquared).mul(this.#exponent).max(-40));
    const value = fibres.mul(this.#scale).div(this.#woShadowing.add(this.#lambda(wi.z)));
    return diffuseValue(this.color.mul(above.select(value, 0)), above.select(PDF, 0));
  }

  sample(u: Vec3): LobeSample {
    const wi = sampleCone(u.x, u.y, float(1));
    return {
      wi,
      weight: this.evaluate(wi).value.mul(1 / PDF),
      pdf: float(PDF),
      isDelta: bool(false),
      isDiffuse: bool(true),
      valid: bool(true),
    };
  }
}
