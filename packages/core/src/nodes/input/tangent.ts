import { type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../../basis.js";
import type { SurfaceGeometry } from "../../shading/geometry.js";
import type { AttributeName } from "../../shading/object-record.js";
import { negatedWhere } from "../../shapes/surface.js";
import { safeNormalize } from "../arithmetic.js";
import type { SurfaceNode } from "../surface-node.js";

const alongSurface = (vector: Vec3, { normal }: SurfaceGeometry): Vec3 =>
  normal.cross(safeNormalize(vector.cross(normal)));

/** Around an axis through the middle of the object. It reads `surface.generated`. */
function radialTangent(surface: SurfaceGeometry, axis: "x" | "y" | "z"): Vec3 {
  const { x, y, z } = surface.generated.sub(0.5);
  const around = { x: vec3(0, z.neg(), y), y: vec3(z.neg(), 0, x), z: vec3(y.neg(), x, 0) }[axis];
  return alongSurface(surface.worldToObject.transposed(around), surface);
}

/** Along a strand, and else around the object's z axis. */
export const defaultTangent = (surface: SurfaceGeometry): Vec3 =>
  surface.strand?.isSphere === false ? surface.strand.tangent : radialTangent(surface, "z");

export const tangentNames = (uvMap: string): AttributeName[] => (uvMap === "" ? [] : [`vertex ${uvMap}.tangent`]);

/**
 * The outward tangent space of a UV map, in the object's space, so that a normal map stretches with its object. A mesh
 * without tangents for that map gives that of its first.
 */
export function tangentSpaceOf(surface: SurfaceGeometry, uvMap: string): Basis {
  const [{ x, y, z }, toObject, isBack] = [surface.tangentSpace, surface.worldToObject, surface.frontFace.not()];
  const normal = negatedWhere(safeNormalize(surface.objectToWorld.transposed(z)), isBack);
  let tangent = negatedWhere(safeNormalize(toObject.direction(x)), isBack);
  let isMirrored = normal.cross(tangent).dot(toObject.direction(y)).lt(0).xor(isBack);
  for (const { xyz, w, width } of tangentNames(uvMap).map((name) => surface.attribute(name))) {
    tangent = xyz.where(width.gt(0), tangent);
    isMirrored = width.gt(0).select(w.lt(0), isMirrored);
  }
  return new Basis(tangent, negatedWhere(normal.cross(tangent), isMirrored), normal);
}

export const tangent: SurfaceNode<"tangent"> = {
  readsTangents: true,
  attributes: ({ directionType, uvMap }) => (directionType === "radial" ? ["vertex generated"] : tangentNames(uvMap)),
  outputs(_, { directionType, axis, uvMap }, { surface }) {
    if (directionType === "radial") return { tangent: radialTangent(surface, axis) };
    return { tangent: alongSurface(surface.worldToObject.transposed(tangentSpaceOf(surface, uvMap).x), surface) };
  },
};
