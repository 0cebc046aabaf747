/** The settings that end, dim or blur paths, as a kernel's features and as its numbers. */
import type { HostFields } from "@rayfarm/jit";
import type { RenderSettings } from "@rayfarm/scene/frame";
import type { Globals } from "../globals.js";

export interface LimitFeatures {
  /** Whether some bounces on glass do not count. */
  freeGlassBounces: boolean;
  /** Whether some kind of bounce has a lower limit than all have together. */
  bounceLimits: boolean;
  volumeBounceLimit: boolean;
  clamps: boolean;
  filterGlossy: boolean;
  caustics: { reflective: boolean; refractive: boolean };
}

const DEFAULT_TRANSPARENT_BOUNCES = 64;

/** How often a path may meet a pane or the boundary of a medium, which no setting counts. */
const FREE_CROSSINGS = 128;

export function limitsOf(settings: RenderSettings): {
  features: LimitFeatures;
  globals: HostFields<typeof Globals.fields>;
} {
  const { maxBounces, glassBounces = 0, bounces = {}, clamp = {}, filterGlossy = 0, caustics = {} } = settings;
  const { diffuse = maxBounces, glossy = maxBounces, transmission = maxBounces, volume = maxBounces } = bounces;
  // As in Cycles, a limit of 0 still lets a path past one transparent surface, to find light on the next.
  const transparent = Math.max(1, bounces.transparent ?? DEFAULT_TRANSPARENT_BOUNCES);
  const { direct = Infinity, indirect = Infinity } = typeof clamp === "number" ? { indirect: clamp } : clamp;
  return {
    features: {
      freeGlassBounces: glassBounces > 0,
      bounceLimits: Math.min(diffuse, glossy, transmission) < maxBounces,
      volumeBounceLimit: volume < maxBounces,
      clamps: Math.min(direct, indirect) < Infinity,
      filterGlossy: filterGlossy > 0,
      caustics: { reflective: caustics.reflective ?? true, refractive: caustics.refractive ?? true },
    },
    globals: {
      maxBounces,
      glassBounces,
      maxDiffuseBounces: diffuse,
      maxGlossyBounces: glossy,
      maxTransmissionBounces: transmission,
      maxVolumeBounces: volume,
      maxTransparentBounces: transparent,
      maxDepth: maxBounces + glassBounces + transparent + FREE_CROSSINGS,
      clampDirect: direct,
      clampIndirect: indirect,
      filterGlossy,
    },
  };
}
