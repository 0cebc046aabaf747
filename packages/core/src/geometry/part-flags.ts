import { type Bool, bool, type Int } from "@rayfarm/jit";
import { Part } from "./layout.js";

/** What the integrator must know of a part beyond its material's code. */
export const PartFlag = {
  /** The camera does not see its triangles from behind. */
  singleSided: 1,
  /** The camera sees a hole in its place. */
  holdout: 2,
  /** Its material has a `transparent` colour. */
  transparent: 4,
  /** The same, and shadow rays take that colour. */
  transparentToShadows: 8,
  /** Its material has `glass`. */
  glass: 16,
  /** Paths keep track of being inside it. */
  solid: 32,
  /** Glass that the shadow rays of suns and point lights go straight through. */
  clear: 64,
  /** Glass that leaves a ray's direction as it was, so that all shadow rays go through: a thin wall, or a flat pane. */
  pane: 128,
  /** A solid that is mostly bounded by planes. */
  flat: 256,
  /** A medium fills it. */
  volume: 512,
  /** It only bounds that medium, so passing it counts toward no limit. */
  boundary: 1024,
  /** Its material may send a path on a walk beneath the surface. */
  subsurface: 4096,
} as const;

/** The flags by which a part may let a shadow ray pass. */
export const PASSES_SHADOWS = PartFlag.transparentToShadows | PartFlag.clear | PartFlag.pane;

/** `possible` holds the flags that the part can have; a test for any other leaves no code. */
export function flagsOf(part: Int, possible: number): (flag: number) => Bool {
  const flags = Part.at(part).get("flags");
  return (flag) => ((possible & flag) === 0 ? bool(false) : flags.and(flag).ne(0));
}
