import { type Bool, bool, type Float } from "@rayfarm/jit";
import type { SubsurfaceMaterial } from "../media/subsurface.js";

/** What a BSDF sample hands to the random walk. */
export interface SubsurfaceSample extends SubsurfaceMaterial {
  /** Whether this is the lobe that was drawn. */
  enters: Bool;
  /** What is left of the number that drew it. It is still stratified, and chooses a colour channel. */
  random: Float;
}

export function eitherSubsurface(
  isFirst: Bool,
  first: SubsurfaceSample | undefined,
  later: SubsurfaceSample | undefined,
): SubsurfaceSample | undefined {
  const one = first ?? later;
  if (one === undefined) return undefined;
  const enters = isFirst.select(first?.enters ?? bool(false), later?.enters ?? bool(false));
  if (first === undefined || later === undefined) return { ...one, enters };
  return {
    enters,
    color: first.color.where(isFirst, later.color),
    radius: first.radius.where(isFirst, later.radius),
    anisotropy: isFirst.select(first.anisotropy, later.anisotropy),
    ior: isFirst.select(first.ior, later.ior),
    method: isFirst.select(first.method, later.method),
    random: isFirst.select(first.random, later.random),
  };
}
