/** Small formulas that the denoiser's passes share. */
import type { Float, Vec3 } from "@rayfarm/jit";
import { type Pixels, PLANES } from "./canvas.js";

/** Keeps a divisor above zero, and is far below the square of any light that can be seen. */
export const TINY = 1e-20;

export const total = (terms: Float[]): Float => terms.reduce((sum, term) => sum.add(term));

export const meanSquare = (color: Vec3): Float => color.lengthSquared().mul(1 / 3);

/** Close to e^−x, and 0 from x = 4 on. NaN gives 0. */
export const falloff = (x: Float): Float => x.mul(-0.25).add(1).max(0).square().square();

/**
 * Colours are divided by this while they are smoothed, so that textures are not. The offset stands for gloss, which
 * even a black surface has.
 */
export const tintAt = (pixels: Pixels): Vec3 => pixels.vec3(PLANES.albedo).add(0.12);
