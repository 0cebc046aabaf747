import { vec3 } from "@rayfarm/jit";
import { mirrorDirection } from "../../bsdf/delta.js";
import { Toon } from "../../bsdf/toon.js";
import type { ShaderNode } from "../shader-node.js";

export const toon: ShaderNode<"bsdf-toon"> = {
  albedo: ({ color }) => color,
  lobes({ color, size, smooth, normal }, { component }, frame) {
    if (component === "diffuse")
      return [frame.diffuse(normal).place(new Toon(vec3(0, 0, 1), color.max(0), size, smooth, true))];
    const around = frame.specular(normal);
    return [
      around.place(new Toon(mirrorDirection(around.wo), color.max(0).where(frame.reflects, 0), size, smooth, false)),
    ];
  },
};
