import { float, vec3 } from "@rayfarm/jit";
import type { SurfaceNode } from "../surface-node.js";

export const pointInfo: SurfaceNode<"point-info"> = {
  outputs(_, __, { surface }) {
    const { strand } = surface;
    if (strand?.isSphere !== true) return { position: vec3(0), radius: float(0), random: float(0) };
    return { position: surface.toWorld(strand.center), radius: strand.radius, random: strand.random };
  },
};
