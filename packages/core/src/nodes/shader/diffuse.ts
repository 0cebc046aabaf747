import type { Float, Vec3 } from "@rayfarm/jit";
import { Lambertian } from "../../bsdf/lambertian.js";
import type { Lobe } from "../../bsdf/lobe.js";
import { OrenNayar } from "../../bsdf/oren-nayar.js";
import type { ShaderNode } from "../shader-node.js";

/** `albedo` tints the further bounces in a rough surface. */
export function diffuseLobe(wo: Vec3, color: Vec3, albedo: Vec3, roughness: Float): Lobe {
  if (roughness.constant === 0) return new Lambertian(color);
  return new OrenNayar(wo, color, albedo.min(1), roughness.clamp(0, 1));
}

export const diffuse: ShaderNode<"bsdf-diffuse"> = {
  albedo: ({ color }) => color,
  lobes({ color, roughness, normal }, _, frame) {
    const around = frame.diffuse(normal);
    return [around.place(diffuseLobe(around.wo, color.max(0), color.max(0), roughness))];
  },
};
