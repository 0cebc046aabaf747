/** Lights that only some rays get. None of this is physical, but artists light their scenes with it. */
import { type Bool, type Int, int, type IntLike, struct, type Vec3, vec3 } from "@rayfarm/jit";
import type { Light, RayType } from "@rayfarm/scene/frame";
import type { BsdfValue } from "../bsdf/bsdf.js";
import { deriveKind, type LightEntry, type LightSample } from "./light.js";

export const RAY_TYPES: Record<RayType, number> = { camera: 1, diffuse: 2, glossy: 4, transmission: 8, volume: 16 };
export const ANY_RAY = 31;
export const SCATTERED_RAYS = ANY_RAY & ~RAY_TYPES.camera;

export const bitsOf = (types: readonly RayType[]): number => types.reduce((bits, type) => bits | RAY_TYPES[type], 0);

export const isAmong = (type: IntLike, bits: IntLike): Bool => int(type).and(bits).ne(0);

const Visibility = struct({
  /** The scatterings that take light samples of it, and the rays that find it by themselves. */
  sampledBy: "int",
  foundBy: "int",
  maxBounces: "int",
  /** 0 if rays that have a density leave it wholly to light samples. */
  mis: "int",
  shadows: "int",
});

const NO_LIMIT = 0x7fffffff;

/**
 * The light with its switches. Without shadows, or past its last bounce, only delta lobes find it: any other ray would
 * bring back a part of the shadow, or of the light.
 */
export function withVisibility(entry: LightEntry, light: Light): LightEntry {
  const { maxBounces = NO_LIMIT, mis = true, shadows } = light;
  const visibleTo = light.visibleTo ? bitsOf(light.visibleTo) : SCATTERED_RAYS;
  const isPlain = visibleTo === SCATTERED_RAYS && maxBounces === NO_LIMIT && mis;
  if (isPlain && (shadows || entry.omitsShadows === true)) return entry;
  const foundBy = mis ? visibleTo : visibleTo & RAY_TYPES.camera;
  const fields = { sampledBy: visibleTo, foundBy, maxBounces, mis: Number(mis && shadows), shadows: Number(shadows) };
  const name = (visibleTo & RAY_TYPES.camera) === 0 ? "restricted" : "shown";
  const derived = deriveKind(entry, name, Visibility, fields, (own, { depth }) => {
    const inReach = depth.le(own.maxBounces);
    const shares = inReach.and(own.mis.ne(0));
    return {
      sample: ({ direction, distance, weight, pdf }) => ({
        direction,
        distance: own.shadows.ne(0).select(distance, 0),
        weight: weight.where(inReach, 0),
        pdf: shares.select(pdf, Infinity),
        visibleTo: own.sampledBy,
      }),
      hit: (hit) => ({ ...hit, pdf: shares.select(hit.pdf, Infinity), visibleTo: own.foundBy }),
    };
  });
  return { ...derived, kind: { ...derived.kind, restricted: true, seenByCamera: name === "shown" } };
}

/** The ray types that get a sample's or a crossing's light. */
export const visibilityOf = ({ visibleTo }: { visibleTo?: Int }): Int => visibleTo ?? int(SCATTERED_RAYS);

/** A BSDF's value, less the lobes that do not get this sample's light. */
export function visiblePart(whole: BsdfValue, wi: Vec3, { visibleTo }: LightSample): BsdfValue {
  if (visibleTo === undefined) return whole;
  const { value, diffuse = vec3(0), pdf } = whole;
  const part = (light: Vec3, type: RayType): Vec3 => light.where(isAmong(RAY_TYPES[type], visibleTo), 0);
  const reflected = part(diffuse, "diffuse").add(part(value.sub(diffuse).max(0), "glossy"));
  return {
    value: part(value, "transmission").where(wi.z.lt(0), reflected),
    diffuse: part(diffuse, "transmission").where(wi.z.lt(0), part(diffuse, "diffuse")),
    pdf,
  };
}
