/** The denoiser's guides: the albedo and normal of the surfaces that a pixel shows. `integrator/guides.ts` finds them. */
import type { Float } from "@rayfarm/jit";
import { pathState } from "../integrator/state.js";
import type { Pixel } from "./pixel.js";

/** `lost` is 1 for a sample that scattered in a medium before it could see a surface. */
export const Guides = pathState({ albedo: "vec3", normal: "vec3", lost: "float" }, () => ({
  albedo: 0,
  normal: 0,
  lost: 0,
}));

/** Where fewer of the samples than this get through a medium, the surfaces behind it fade from the guides. */
const LEAST_SEEN = 1 / 4;

/** The denoiser leaves a pixel alone if its guides are all zero. This much albedo makes it work there, and shows nothing. */
const LEAST_ALBEDO = 1e-6;

/** The mean over the samples that were not lost: which ones a medium stops is noise, and the guides should have none. */
export function resolveGuides(pixel: Pixel, hasExactBackground: boolean): Float[] {
  const { albedo, normal, lost } = pixel.sum(Guides);
  const count = pixel.samples.sub(lost).max(pixel.samples.mul(LEAST_SEEN));
  const least = hasExactBackground ? 0 : LEAST_ALBEDO;
  return [...albedo.div(count).map((part) => part.max(least)).components, ...normal.div(count).components];
}
