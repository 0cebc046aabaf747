import { exp, type Float, float, log, polynomial, type Vec3, vec3 } from "@rayfarm/jit";
import { type Anisotropy, Ggx } from "./ggx.js";
import { TINY } from "./lobe.js";

const INVERSE_ROOT_PI = 1 / Math.sqrt(Math.PI);

/** e^(−x²), kept clear of subnormal numbers, which are slow on x86. */
const gaussian = (xSquared: Float): Float => exp(xSquared.min(60).neg());

/** erfc(x) · e^(x²) for x ≥ 0: Abramowitz and Stegun, 7.1.26. */
function scaledErfc(x: Float): Float {
  const t = x.mul(0.3275911).add(1).reciprocal();
  return polynomial(t, [0, 0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429]);
}

/** Giles 2010, "Approximating the erfinv function". */
function inverseErf(y: Float): Float {
  const x = y.clamp(-0.9999999, 0.9999999);
  const w = log(x.oneMinus().mul(x.add(1))).neg();
  const middle = [
    1.50140941, 0.246640727, -4.17768164e-3, -1.25372503e-3, 2.1858087e-4, -4.39150654e-6, -3.5233877e-6, 3.43273939e-7,
    2.81022636e-8,
  ];
  const tail = [
    2.83297682, 1.00167406, 9.43887047e-3, -7.6224613e-3, 5.73950773e-3, -3.67342844e-3, 1.34934322e-3, 1.00950558e-4,
    -2.00214257e-4,
  ];
  return w
    .lt(5)
    .select(polynomial(w.sub(2.5), middle), polynomial(w.sqrt().sub(3), tail))
    .mul(x);
}

/** cos θ · (1 + 2Λ), for a direction whose stretch is undone. */
function projectedArea({ x, y, z }: Vec3): Float {
  const [across, cos] = [vec3(x, y, 0).length(), z.abs()];
  const cot = cos.div(across.max(TINY)).min(10);
  return across
    .mul(INVERSE_ROOT_PI)
    .sub(cos.mul(scaledErfc(cot)))
    .max(0)
    .mul(gaussian(cot.square()))
    .add(cos);
}

/** Microfacets whose slopes are Gaussian, behind the interface of `Ggx`. Their highlights have no long tail. */
export class Beckmann extends Ggx {
  override readonly woLength: Float;

  constructor(wo: Vec3, roughness: Float, anisotropy?: Anisotropy) {
    super(wo, roughness, anisotropy);
    this.woLength = projectedArea(this.unstretch(this.wo));
  }

  override falloff(normal: Vec3, lengthSquared: Float): Float {
    const { x, y, z } = this.alongAxis(normal);
    const zSquared = z.square().max(TINY);
    const slopeSquared = x.div(this.alphaX).square().add(y.div(this.alphaY).square()).div(zSquared);
    return slopeSquared.lt(40).select(gaussian(slopeSquared).mul(lengthSquared.div(zSquared).square()), 0);
  }

  override visibility(wi: Vec3): Float {
    const cos = wi.z.abs();
    return cos.div(cos.mul(this.woLength).add(this.wo.z.mul(projectedArea(this.unstretch(wi)))));
  }

  /** Jakob 2014, "An Improved Visible Normal Sampling Routine for the Beckmann Distribution". */
  override sampleNormal(u: Vec3): Vec3 {
    const view = this.unstretch(this.wo);
    const across = vec3(view.x, view.y, 0).length();
    const azimuth = vec3(view.x, view.y, 0)
      .div(across)
      .where(across.gt(1e-15), vec3(1, 0, 0));
    const tan = across.div(view.z);
    const cot = tan.max(0.1).reciprocal();
    const end = scaledErfc(cot).mul(gaussian(cot.square())).oneMinus();
    const k = tan.mul(INVERSE_ROOT_PI);

    // Newton's method on the slope's distribution, in b = erf(slope), from the root of a quadratic that is like it.
    const guess = u.x.mul(end.add(1).add(k.mul(end.square().oneMinus())));
    const target = u.x.mul(end.add(1).add(k.mul(gaussian(cot.square()))));
    const constant = k.add(1).sub(guess);
    let b = constant.mul(-2).div(k.mul(constant).mul(4).add(1).max(0).sqrt().add(1));
    for (let step = 0; step < 3; step++) {
      const slope = inverseErf(b);
      const excess = b
        .add(1)
        .add(k.mul(gaussian(slope.square())))
        .sub(target);
      b = b.sub(excess.div(slope.mul(tan).oneMinus().max(1e-3))).clamp(-1, end);
    }
    const [along, aside] = [inverseErf(b), inverseErf(u.y.mul(2).sub(1))];
    const slope = azimuth.mul(along).add(vec3(azimuth.y.neg(), azimuth.x, 0).mul(aside));
    return this.fromAxis(vec3(slope.x.mul(this.alphaX).neg(), slope.y.mul(this.alphaY).neg(), float(1)));
  }

  override get reflectionReach(): Float {
    return this.wo.z;
  }
}

/** The masking of Ashikhmin and Shirley 2000, "An Anisotropic Phong BRDF Model", on the facets that theirs approximate. */
export class AshikhminShirley extends Beckmann {
  override visibility(wi: Vec3): Float {
    const half = wi.add(this.wo);
    return wi.z.mul(half.z).div(half.lengthSquared().mul(wi.z.max(this.wo.z)).max(TINY));
  }
}
