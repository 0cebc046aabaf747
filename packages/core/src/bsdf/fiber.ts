import { atan2, type Float, sinCos, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import { unitOr } from "../shapes/surface.js";

/** A direction's inclination θ from the plane across a fibre, toward its tip. */
export interface Inclination {
  sin: Float;
  cos: Float;
}

/** Directions about a fibre. The azimuth φ is 0 toward the viewer and ±π straight behind. */
export class FiberFrame {
  /** Toward the viewer, to the side, and along the fibre. */
  readonly #basis: Basis;
  /** Of the viewer. */
  readonly outgoing: Inclination;
  /** From −1 to 1 across the fibre's width: the sine of the azimuth of the surface's normal. */
  readonly offset: Float;

  constructor(wo: Vec3, tangent: Vec3) {
    const along = unitOr(tangent, vec3(1, 0, 0));
    const side = unitOr(along.cross(wo), Basis.around(along).x);
    this.#basis = new Basis(side.cross(along), side, along);
    this.outgoing = this.anglesOf(wo);
    this.offset = side.z.clamp(-1, 1);
  }

  anglesOf(direction: Vec3): Inclination & { azimuth: Float } {
    const { x, y, z } = this.#basis.toLocal(direction);
    return { sin: z.clamp(-1, 1), cos: x.square().add(y.square()).sqrt(), azimuth: atan2(y, x) };
  }

  directionAt({ sin, cos }: Inclination, azimuth: Float): Vec3 {
    const around = sinCos(azimuth);
    return this.#basis.toWorld(vec3(cos.mul(around.cos), cos.mul(around.sin), sin));
  }
}
