/** Maps from the unit square to directions, with their densities per solid angle. */
import { type Float, float, sinCosTurns, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "./basis.js";

/** Uniform on the unit disk. */
export function sampleDisk(u: Float, v: Float): { x: Float; y: Float } {
  const radius = u.sqrt();
  const { sin, cos } = sinCosTurns(v);
  return { x: cos.mul(radius), y: sin.mul(radius) };
}

/** Around +z, with density cos θ / π. */
export function sampleCosineHemisphere(u: Float, v: Float): Vec3 {
  const { x, y } = sampleDisk(u, v);
  return vec3(x, y, u.oneMinus().sqrt());
}

/** Uniform within a cone around +z. `height` is 1 − cos θmax: 2 is the whole sphere. */
export function sampleCone(u: Float, v: Float, height: Float): Vec3 {
  const drop = u.mul(height);
  const radius = drop.mul(float(2).sub(drop)).max(0).sqrt();
  const { sin, cos } = sinCosTurns(v);
  return vec3(cos.mul(radius), sin.mul(radius), drop.oneMinus());
}

/** At this cosine to the unit `axis`, and `v` turns about it. */
export function directionAround(axis: Vec3, cos: Float, v: Float): Vec3 {
  const [sin, turn] = [cos.square().oneMinus().max(0).sqrt(), sinCosTurns(v)];
  return Basis.around(axis).toWorld(vec3(turn.cos.mul(sin), turn.sin.mul(sin), cos));
}

export function conePdf(height: Float): Float {
  return float(1 / (2 * Math.PI)).div(height);
}

/** 1 − cos θ from sin² θ, without the cancellation that would lose a narrow cone. */
export function coneHeight(sinSquared: Float): Float {
  return sinSquared.div(sinSquared.oneMinus().max(0).sqrt().add(1));
}
