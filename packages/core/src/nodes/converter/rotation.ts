import { callShared, type Float, sinCos, type Vec3, vec3 } from "@rayfarm/jit";

/** About x, y or z, as `axis` is 0, 1 or 2. A constant angle of 0 leaves no code. */
export function rotateAbout(vector: Vec3, axis: number, angle: Float): Vec3 {
  if (angle.constant === 0) return vector;
  const [sin, cos] = sharedSinCos(angle);
  const parts = vector.components;
  const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
  [parts[u], parts[v]] = [parts[u].mul(cos).sub(parts[v].mul(sin)), parts[u].mul(sin).add(parts[v].mul(cos))];
  return vec3(parts);
}

export const sharedSinCos = (angle: Float): Float[] => callShared("sinCos", [angle], (x) => Object.values(sinCos(x)));

/** About x, then y, then z. */
export const rotateByEuler = (vector: Vec3, angles: Vec3): Vec3 =>
  angles.components.reduce((turned, angle, axis) => rotateAbout(turned, axis, angle), vector);

export const unrotateByEuler = (vector: Vec3, angles: Vec3): Vec3 =>
  angles.components.reduceRight((turned, angle, axis) => rotateAbout(turned, axis, angle.neg()), vector);
