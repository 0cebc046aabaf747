import type { Vec3 } from "@rayfarm/jit";
import { Lambertian } from "../../bsdf/lambertian.js";
import type { Lobe } from "../../bsdf/lobe.js";
import { SubsurfaceEntry, type SubsurfaceOptions, unscattered } from "../../bsdf/subsurface.js";
import type { ShaderNode } from "../shader-node.js";
import type { LobeFrame } from "./lobe-frame.js";

export function entryLobe(frame: LobeFrame, normal: Vec3, weight: Vec3, options: SubsurfaceOptions): Lobe {
  const around = frame.specular(normal);
  return around.place(new SubsurfaceEntry(around.wo, weight, options));
}

export const subsurface: ShaderNode<"subsurface-scattering"> = {
  albedo: ({ color }) => color,
  lobes(inputs, { falloff: method }, frame) {
    const { anisotropy, ior, normal } = inputs;
    const [color, radius] = [inputs.color.max(0), inputs.radius.mul(frame.point.isThin ? 0 : inputs.scale)];
    // Cycles takes this input as alpha, and does not square it.
    const roughness = inputs.roughness.max(0).sqrt();
    return [
      frame.diffuse(normal).place(new Lambertian(unscattered(color, radius))),
      entryLobe(frame, normal, color, { method, color, radius, anisotropy, ior, roughness }),
    ];
  },
  subsurface: { isPresent: () => true, normal: ({ normal }) => normal },
};
