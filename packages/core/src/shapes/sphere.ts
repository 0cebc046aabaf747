import { type Vec3, vec3 } from "@rayfarm/jit";
import { type Affine, toLocalAt, toWorldAt } from "../geometry/affine.js";
import { sphereAttributes } from "../geometry/attributes.js";
import type { Shape } from "./shape.js";
import { mappedUncertainty, negatedWhere, type SurfaceHit, tangentSpace, unitOr } from "./surface.js";

/** The unit sphere, which is always an instance. */
export const sphereShape: Shape = {
  type: "sphere",
  hasSecondUv: false,
  hasColors: false,
  surfaceAt({ origin, direction, distance, instance, time }) {
    const toLocal = toLocalAt(instance, time);
    const near = toLocal.point(origin).add(toLocal.direction(direction).mul(distance));
    return sphereSurface(near, direction, toWorldAt(instance, time));
  },
  attributesAt: (place) => ("onSphere" in place ? () => sphereAttributes(place.onSphere) : undefined),
};

/** `near` is about the hit point, in the sphere's own space. */
function sphereSurface(near: Vec3, direction: Vec3, toWorld: Affine): SurfaceHit {
  const local = unitOr(near, vec3(0, 1, 0));
  const outward = toWorld.forNormals().direction(local).normalize();
  const frontFace = outward.dot(direction).lt(0);
  const normal = negatedWhere(outward, frontFace.not());
  const east = toWorld.direction(vec3(local.z.neg(), 0, local.x));
  const { tangent, bitangent } = tangentSpace(outward, east, toWorld.direction(vec3(0, 1, 0).sub(local.mul(local.y))));
  return {
    ...sphereAttributes(local),
    position: toWorld.point(local),
    geometricNormal: normal,
    normal,
    tangent: negatedWhere(tangent, frontFace.not()),
    bitangent: negatedWhere(bitangent, frontFace.not()),
    frontFace,
    uncertainty: mappedUncertainty(toWorld, vec3(1)),
    bulge: vec3(0),
  };
}
