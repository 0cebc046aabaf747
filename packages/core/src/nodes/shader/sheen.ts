import { Microfiber } from "../../bsdf/microfiber.js";
import { Velvet } from "../../bsdf/velvet.js";
import type { ShaderNode } from "../shader-node.js";

export const sheen: ShaderNode<"bsdf-sheen"> = {
  albedo: ({ color }) => color,
  lobes({ color, roughness, normal }, { distribution }, frame) {
    const around = frame.diffuse(normal);
    const Fibres = distribution === "microfiber" ? Microfiber : Velvet;
    return [around.place(new Fibres(around.wo, color.max(0), roughness))];
  },
};
