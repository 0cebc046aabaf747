import { Flipped } from "../../bsdf/flipped.js";
import { Lambertian } from "../../bsdf/lambertian.js";
import type { ShaderNode } from "../shader-node.js";

export const translucent: ShaderNode<"bsdf-translucent"> = {
  albedo: ({ color }) => color,
  lobes: ({ color, normal }, _, frame) => [frame.specular(normal).place(new Flipped(new Lambertian(color.max(0))))],
};
