import { type Float, type Vec3, vec3 } from "@rayfarm/jit";
import type { Color } from "@rayfarm/scene/frame";

/** Rec. 709. */
const LUMINANCE: Color = [0.2126, 0.7152, 0.0722];

export const luminance = (color: Vec3): Float => color.dot(vec3(LUMINANCE));

/** How much a colour matters when choosing between lights. Noise in blue counts as much as noise in green. */
export const meanOf = ([r, g, b]: Color): number => (r + g + b) / 3;
