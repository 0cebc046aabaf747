/** Reflection off metals, and off anything under a thin film. */
import { type Float, float, polynomial, type Vec3, vec3 } from "@rayfarm/jit";
import { metalRise } from "./fresnel.js";
import { TINY } from "./lobe.js";

export class Complex {
  constructor(
    readonly re: Float,
    readonly im = float(0),
  ) {}

  add({ re, im }: Complex): Complex {
    return new Complex(this.re.add(re), this.im.add(im));
  }

  sub({ re, im }: Complex): Complex {
    return new Complex(this.re.sub(re), this.im.sub(im));
  }

  mul({ re, im }: Complex): Complex {
    return new Complex(this.re.mul(re).sub(this.im.mul(im)), this.re.mul(im).add(this.im.mul(re)));
  }

  scale(factor: Float): Complex {
    return new Complex(this.re.mul(factor), this.im.mul(factor));
  }

  div(other: Complex): Complex {
    return this.mul(new Complex(other.re, other.im.neg())).scale(other.normSquared().max(TINY).reciprocal());
  }

  normSquared(): Float {
    return this.re.square().add(this.im.square());
  }

  /** Of a number whose imaginary part is not negative. */
  sqrt(): Complex {
    const length = this.normSquared().sqrt();
    const [re, im] = [length.add(this.re), length.sub(this.re)].map((twice) => twice.mul(0.5).max(0).sqrt());
    return new Complex(re, im);
  }
}

/**
 * Fresnel's amplitudes for the two polarisations, between indices of refraction `near` and `far`. `sinSquared` is
 * Snell's invariant: the square of an index times the sine of the ray's angle there.
 */
export function amplitudes(near: Float, far: Complex, sinSquared: Float): [Complex, Complex] {
  const farSquared = far.mul(far);
  const a = new Complex(near.square().sub(sinSquared).max(0).sqrt());
  const b = farSquared.sub(new Complex(sinSquared)).sqrt();
  const ratio = (x: Complex, y: Complex): Complex => x.sub(y).div(x.add(y));
  return [ratio(a, b), ratio(farSquared.mul(a), b.scale(near.square()))];
}

/** Exact, for unpolarised light from air. */
export function conductorReflectance(cos: Float, ior: Vec3, extinction: Vec3): Vec3 {
  return ior.zip(extinction, (n, k) => {
    const [s, p] = amplitudes(float(1), new Complex(n, k), cos.square().oneMinus());
    return s.normSquared().add(p.normSquared()).mul(0.5).min(1);
  });
}

/** The cosine of 82°, where a metal's reflectance dips most below Schlick's curve. */
export const COS_82 = 1 / 7;

/** Schlick's curve less a dip: Kutz, Hašan and Edmondson 2021, "Novel Aspects of the Adobe Standard Material". */
export class F82Reflectance {
  readonly #dip: Vec3;

  /** `at82` gives the reflectance at 82° from that of Schlick's curve. */
  constructor(
    readonly f0: Vec3,
    at82: (schlick: Vec3) => Vec3,
  ) {
    const rise = metalRise(float(COS_82));
    const schlick = f0.mix(1, rise);
    const wanted = at82(schlick);
    const shortfall = schlick.zip(wanted, (a, b) => (a === b ? float(0) : a.sub(b)));
    this.#dip = shortfall.div(rise.mul(COS_82 * (1 - COS_82)));
  }

  at(cos: Float): Vec3 {
    const rise = metalRise(cos.min(1));
    return this.f0
      .mix(1, rise)
      .sub(this.#dip.mul(rise.mul(polynomial(cos, [0, 1, -1]))))
      .max(0)
      .min(1);
  }

  /** Over the hemisphere, weighted by the cosine. */
  get mean(): Vec3 {
    return this.f0
      .mix(1, 1 / 21)
      .sub(this.#dip.mul(1 / 126))
      .max(0)
      .min(1);
  }

  /** A complex index with these colours: Gulbrandsen 2014, "Artist Friendly Metallic Fresnel". */
  get index(): { ior: Vec3; extinction: Vec3 } {
    const r = this.f0.min(0.999);
    const ior = r.zip(this.at(float(COS_82)), (head, edge) =>
      head
        .sqrt()
        .add(1)
        .div(head.sqrt().oneMinus())
        .mix(head.oneMinus().div(head.add(1)), edge),
    );
    const extinction = r.zip(ior, (head, n) =>
      n.add(1).square().mul(head).sub(n.sub(1).square()).div(head.oneMinus()).max(0).sqrt(),
    );
    return { ior, extinction: vec3(extinction) };
  }
}
