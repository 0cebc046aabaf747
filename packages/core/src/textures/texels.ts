/** Reads single texels of a stored image. */
import { type Float, type Int, loadInt, polynomial } from "@rayfarm/jit";
import type { Image } from "@rayfarm/scene/frame";
import { VertexRow } from "../geometry/layout.js";
import { ImageHeader } from "./image-store.js";

export type Depth = NonNullable<Image["depth"]>;

/** Red, green, blue and alpha, from 0 to 1 unless they are floats. The fourth means nothing if there are three. */
export function texelAt(pixel: Int, depth: Depth): Float[] {
  if (depth === 32) {
    const { xyz, w } = VertexRow.at(pixel, ImageHeader.size).read();
    return [...xyz.components, w];
  }
  const words = (depth === 8 ? [0] : [0, 4]).map((offset) => loadInt(pixel, ImageHeader.size + offset));
  const most = (1 << depth) - 1;
  return [0, 1, 2, 3].map((channel) =>
    words[(channel * depth) >> 5]
      .shr((channel * depth) & 31)
      .and(most)
      .toFloat()
      .mul(1 / most),
  );
}

/** Up to 1. The curved part is a fit within 0.06%, exact at 1. */
export function srgbToLinear(encoded: Float): Float {
  const curve = polynomial(encoded, [0.000892186, 0.033579701, 0.511505508, 0.693746968, -0.342179564, 0.102455201]);
  return encoded.le(0.04045).select(encoded.mul(1 / 12.92), curve.min(1));
}
