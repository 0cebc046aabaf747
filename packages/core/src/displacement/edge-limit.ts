import type { Camera, Dicing, RenderSettings } from "@rayfarm/scene/frame";
import { invert } from "@rayfarm/scene/math";
import { filmOf } from "../camera/record.js";
import type { EdgeLimit } from "./dice.js";

/** Bisection leaves squares whose sides are from ½ to √½ of the limit. This makes their mean the size that was asked for. */
const LIMIT_PER_SIDE = 1.68;

/** Outside the picture, edges grow by this factor for each half of its width, up to the most. */
const [OFFSCREEN_GROWTH, MOST_OFFSCREEN] = [6, 16];

/** Keeps a limit above 0 at the camera itself. */
const LEAST = 1e-12;

export function edgeLimitOf(dicing: Dicing, camera: Camera, { width, height }: RenderSettings): EdgeLimit {
  if ("length" in dicing) return () => Math.max(dicing.length * LIMIT_PER_SIDE, LEAST);
  const { projection, halfHeight } = filmOf(camera);
  const isFlat = projection === "perspective" || projection === "orthographic";
  // A panorama's film is in turns, or in twice its focal length.
  const perFilm = isFlat ? 1 : projection === "equisolid" ? 2 : 2 * Math.PI;
  const size = (LIMIT_PER_SIDE * dicing.pixels * perFilm * 2 * Math.abs(halfHeight)) / height;
  const { shift: [right, up] = [0, 0], pixelAspect = 1 } = camera;
  const halfWidth = (halfHeight * width * pixelAspect) / height;
  const m = invert(camera.transform);
  return (worldX, worldY, worldZ) => {
    const x = m[0] * worldX + m[1] * worldY + m[2] * worldZ + m[3];
    const y = m[4] * worldX + m[5] * worldY + m[6] * worldZ + m[7];
    const ahead = -(m[8] * worldX + m[9] * worldY + m[10] * worldZ + m[11]);
    const distance = Math.sqrt(x * x + y * y + ahead * ahead);
    if (!isFlat) return Math.max(size * distance, LEAST);
    const depth = projection === "orthographic" ? 1 : Math.max(ahead, LEAST);
    const across = Math.abs(x / depth - 2 * halfHeight * right) / halfWidth;
    const outside = Math.max(across, Math.abs(y / depth - 2 * halfHeight * up) / halfHeight, 1) - 1;
    const growth = Math.min(1 + OFFSCREEN_GROWTH * outside, MOST_OFFSCREEN);
    const limit = size * growth * (projection === "orthographic" ? 1 : Math.max(ahead, distance / 2));
    return limit > LEAST ? limit : LEAST;
  };
}
