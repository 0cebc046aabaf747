import { vec3 } from "@rayfarm/jit";
import type { ShaderNode } from "../shader-node.js";

export const volumeAbsorption: ShaderNode<"volume-absorption"> = {
  volume: {
    coefficients: ({ color, density }) => ({
      absorption: color.oneMinus().mul(density.max(0)),
      emission: vec3(0),
      scatterers: [],
    }),
    scatters: () => false,
  },
};
