/** The geometry at a ray's hit, whatever the shape, and where rays that leave it start. */
import type { Bool, Float, Vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import type { Affine } from "../geometry/affine.js";
import type { Attributes } from "../geometry/attributes.js";

/** Eight roundings of a 32-bit float. */
export const ROUNDING = 1 / (1 << 21);

/** In the world's space. Normals are unit vectors on the side that the ray came from. */
export interface Surface {
  position: Vec3;
  geometricNormal: Vec3;
  normal: Vec3;
  frontFace: Bool;
  /** `position` is within this of the true surface, and so is any later test's idea of that surface. */
  uncertainty: Float;
  /** From the flat triangle to the curved surface that its normals suggest. */
  bulge: Vec3;
}

export interface SurfaceHit extends Surface, Attributes {
  /** With `normal`, the mesh's tangent space. */
  tangent: Vec3;
  bitangent: Vec3;
}

export function unitOr(vector: Vec3, fallback: Vec3): Vec3 {
  const squared = vector.lengthSquared();
  return vector.div(squared.sqrt()).where(squared.gt(1e-37).and(squared.lt(1e37)), fallback);
}

export const negatedWhere = (vector: Vec3, flip: Bool): Vec3 => vector.neg().where(flip, vector);

/** Rotation mixes the axes, so a mapped point is as uncertain along each as along the worst. */
export const mappedUncertainty = (toWorld: Affine, reach: Vec3): Float =>
  toWorld.reach(reach).maxComponent().mul(ROUNDING);

export function tangentSpace(normal: Vec3, along: Vec3, up: Vec3): { tangent: Vec3; bitangent: Vec3 } {
  const tangent = unitOr(along.sub(normal.mul(normal.dot(along))), Basis.around(normal).x);
  const across = normal.cross(tangent);
  return { tangent, bitangent: negatedWhere(across, across.dot(up).lt(0)) };
}

/** Rays steeper than this cosine start on the triangle itself; flatter ones more and more from the bulge. */
const GRAZING = 0.15;

/**
 * Where a ray starts, on the side that the BSDF meant. A tilted normal can still send it toward the surface; then
 * it is not `clear`, and must be allowed to hit what it left, or light would leak through.
 */
export function leave(
  surface: Omit<Surface, "normal" | "frontFace">,
  direction: Vec3,
  transmitted: Bool,
): { origin: Vec3; clear: Bool } {
  const side = negatedWhere(surface.geometricNormal, transmitted);
  const cosine = direction.dot(side);
  const share = transmitted.select(
    0,
    cosine
      .mul(1 / GRAZING)
      .oneMinus()
      .clamp(0, 1),
  );
  const step = side.mul(surface.uncertainty).add(surface.bulge.mul(share));
  return { origin: surface.position.add(step), clear: cosine.gt(0) };
}
