import type { Float, Vec3 } from "@rayfarm/jit";
import type { SurfaceGeometry } from "../../shading/geometry.js";
import { unitOr } from "../../shapes/surface.js";
import type { SurfaceNode } from "../surface-node.js";

/**
 * The normal once the surface is raised by a height, from its differences over `width` pixels: Mikkelsen 2010, "Bump
 * Mapping Unparametrized Surfaces on the GPU". `rise` gives how much higher it is at another point.
 */
export function bumpedNormal(
  surface: SurfaceGeometry,
  given: Vec3,
  width: Float,
  rise: (at: SurfaceGeometry) => Float,
  inObjectSpace = false,
): Vec3 {
  const length = surface.footprint.mul(width.max(1e-3));
  const steps = surface.steps(length);
  const toObject = inObjectSpace ? surface.worldToObject : undefined;
  const normal = inObjectSpace ? surface.objectToWorld.transposed(given).normalize() : given;
  const [x, y] = steps.map((step) => (toObject?.direction(step) ?? step).div(length));
  const [riseX, riseY] = steps.map((step) => rise(surface.moved(step)));
  const area = x.dot(y.cross(normal));
  const gradient = y.cross(normal).mul(riseX).add(normal.cross(x).mul(riseY)).div(length);
  const tilted = normal.mul(area.abs()).sub(gradient.mul(area.lt(0).select(-1, 1)));
  return unitOr(toObject?.transposed(tilted) ?? tilted, given);
}

export const bump: SurfaceNode<"bump"> = {
  differentiates: true,
  outputs({ strength, distance, filterWidth, height, normal }, { invert }, context) {
    const scale = invert ? distance.neg() : distance;
    const rise = (at: SurfaceGeometry): Float => context.inputsAt(at).height.sub(height).mul(scale);
    const bumped = bumpedNormal(context.surface, normal, filterWidth, rise);
    return { normal: strength.constant === 1 ? bumped : unitOr(normal.mix(bumped, strength.max(0)), normal) };
  },
};
