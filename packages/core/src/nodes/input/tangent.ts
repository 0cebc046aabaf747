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
export function radialTangent(surface: SurfaceGeometry, axis: "x" | "y" | "z"): Vec3 {
  const { x, y, z } = surface.generated.sub(0.5);
  const around = { x: vec3(0, z.neg(), y), y: vec3(z.neg(), 0, x), z: vec3(y.neg(), x, 0) }[axis];
  return alongSurface(surface.worldToObject.transposed(around), surface);
}

export const tangentNames = (uvMap: string): AttributeName[] => (uvMap === "" ? [] : [`vertex ${uvMap}.tangent`]);

/** The tangent space of a UV map, on the side that is seen. A mesh without tangents for it gives that of its first. */
export function tangentSpaceOf(surface: SurfaceGeometry, uvMap: string): Basis {
  const first = surface.tangentSpace;
  if (uvMap === "") return first;
  const { xyz, w, width } = surface.attribute(tangentNames(uvMap)[0]);
  const map = surface.objectToWorld;
  const tangent = negatedWhere(safeNormalize(map.direction(xyz)), surface.frontFace.not());
  const bitangent = negatedWhere(first.z.cross(tangent).mul(w), map.determinant().lt(0).xor(surface.frontFace.not()));
  return new Basis(tangent.where(width.gt(0), first.x), bitangent.where(width.gt(0), first.y), first.z);
}

export const tangent: SurfaceNode<"tangent"> = {
  readsTangents: true,
  attributes: ({ directionType, uvMap }) => (directionType === "radial" ? ["vertex generated"] : tangentNames(uvMap)),
  outputs(_, { directionType, axis, uvMap }, { surface }) {
    if (directionType === "radial") return { tangent: radialTangent(surface, axis) };
    return { tangent: alongSurface(negatedWhere(tangentSpaceOf(surface, uvMap).x, surface.frontFace.not()), surface) };
  },
};
