import type { Bool, Float, Vec3 } from "@rayfarm/jit";

/**
 * Where a ray meets the unit sphere, nearer first; NaN if it does not. This form keeps its precision for far and for
 * large spheres: Haines et al. 2019, "Precision Improvements for Ray/Sphere Intersection".
 * A ray that `startsOnIt` is known to have one root at its origin, which is left out however it rounds.
 */
export function sphereDistances(origin: Vec3, direction: Vec3, startsOnIt: Bool): [Float, Float] {
  const scale = direction.lengthSquared().reciprocal();
  const middle = origin.dot(direction).mul(scale).neg();
  const halfChord = origin.add(direction.mul(middle)).lengthSquared().oneMinus().mul(scale).sqrt();
  return [startsOnIt.select(-1, middle.sub(halfChord)), startsOnIt.select(middle.add(middle), middle.add(halfChord))];
}
