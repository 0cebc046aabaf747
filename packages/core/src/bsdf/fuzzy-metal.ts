import { bool, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { sampleCone } from "../sampling.js";
import type { Bsdf, BsdfSample, BsdfValue } from "./bsdf.js";
import { mirrorDirection } from "./delta.js";

/** Past these, the lobe is a mirror or a uniform hemisphere as far as 32 bits can tell. */
const MIN_FUZZ = 1e-4;
const MAX_FUZZ = 1e4;

/**
 * The density goes as 1 / √d at the lobe's rim, where d falls to 0. Where √d is under this share of `fuzz` (the outer
 * 0.13% of the lobe's radius), it is replaced by its mean over that band, so it is bounded and still sums to 1.
 */
const RIM = 0.05;

/** Leaves along the mirror direction plus `fuzz` times a random unit vector, folded back above the surface. */
export class FuzzyMetal implements Bsdf {
  readonly allDelta = false;
  readonly transmits = false;
  readonly #center: Vec3;
  readonly #fuzz: Float;
  readonly #scale: Float;

  constructor(
    wo: Vec3,
    readonly color: Vec3,
    fuzz: Float,
  ) {
    this.#center = mirrorDirection(wo);
    this.#fuzz = fuzz.clamp(MIN_FUZZ, MAX_FUZZ);
    this.#scale = float(1 / (4 * Math.PI)).div(this.#fuzz);
  }

  /**
   * Before folding. The ray along `direction` meets the sphere of offsets at distances t = cos ± √d, and each point in
   * front adds t² / (4π · fuzz · √d). A direction that was `drawn` meets it whatever rounding says.
   */
  #density(direction: Vec3, drawn: boolean): Float {
    const cos = direction.dot(this.#center);
    const d = this.#fuzz.square().sub(direction.cross(this.#center).lengthSquared());
    const root = d.max(0).sqrt();
    const [far, near] = [cos.add(root).max(0), cos.sub(root).max(0)];
    const bounded = root.lt(this.#fuzz.mul(RIM)).select(this.#fuzz.mul(RIM / 2), root);
    return d.ge(0).or(drawn).select(far.square().add(near.square()).div(bounded), 0);
  }

  #folded(direction: Vec3, drawn: boolean): Float {
    const twin = vec3(direction.x, direction.y, direction.z.neg());
    return this.#density(direction, drawn).add(this.#density(twin, false)).mul(this.#scale);
  }

  evaluate(wi: Vec3): BsdfValue {
    const pdf = wi.z.gt(0).select(this.#folded(wi, false), 0);
    return { value: this.color.mul(pdf), pdf };
  }

  sample(u: Vec3): BsdfSample {
    const { x, y, z } = this.#center.add(sampleCone(u.x, u.y, float(2)).mul(this.#fuzz));
    // At a fuzz of 1, the sum can be zero.
    const direction = vec3(x, y, z.abs().lt(1e-10).select(1e-10, z)).normalize();
    const wi = vec3(direction.x, direction.y, direction.z.abs());
    return { wi, weight: this.color, pdf: this.#folded(direction, true), isDelta: bool(false), isDiffuse: bool(false) };
  }
}
