import { vec3 } from "@rayfarm/jit";
import { type ShaderNode, typicalEmission } from "../shader-node.js";

export const volumeScatter: ShaderNode<"volume-scatter"> = {
  volume: {
    coefficients: ({ color, density, anisotropy }) => ({
      absorption: vec3(0),
      emission: vec3(0),
      scatterers: [{ scattering: color.mul(density.max(0)), anisotropy }],
    }),
    scatters: ({ color, density }) => typicalEmission(color, density).some((channel) => channel > 0),
  },
};
