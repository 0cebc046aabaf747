import { type Vec3, vec3 } from "@rayfarm/jit";
import { Lambertian } from "../../bsdf/lambertian.js";
import type { Lobe } from "../../bsdf/lobe.js";
import { SubsurfaceEntry, type SubsurfaceOptions, unscattered } from "../../bsdf/subsurface.js";
import type { ShaderNode } from "../shader-node.js";
import type { LobeFrame } from "./lobe-frame.js";

/** 0 where light leaves as it entered: on a strand and, as in Cycles, by Burley's method after a diffuse bounce. */
export function walkRadius({ point }: LobeFrame, method: SubsurfaceOptions["method"], radius: Vec3): Vec3 {
  if (point.isThin === true) return vec3(0);
  return method === "burley" && point.isAfterDiffuse !== undefined
    ? radius.where(point.isAfterDiffuse.not(), 0)
    : radius;
}

export function entryLobe(frame: LobeFrame, normal: Vec3, weight: Vec3, options: SubsurfaceOptions): Lobe {
  const around = frame.specular(normal);
  return around.place(new SubsurfaceEntry(around.wo, weight, options));
}

export const subsurface: ShaderNode<"subsurface-scattering"> = {
  albedo: ({ color }) => color,
  lobes(inputs, { falloff: method }, frame) {
    const { anisotropy, ior, normal } = inputs;
    const [color, radius] = [inputs.color.max(0), walkRadius(frame, method, inputs.radius.mul(inputs.scale))];
    // Cycles takes this input as alpha, and does not square it.
    const roughness = inputs.roughness.max(0).sqrt();
    return [
      frame.diffuse(normal).place(new Lambertian(unscattered(color, radius))),
      entryLobe(frame, normal, color, { method, color, radius, anisotropy, ior, roughness }),
    ];
  },
  subsurface: { isPresent: () => true, normal: ({ normal }) => normal },
};
