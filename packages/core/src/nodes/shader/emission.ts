import { type ShaderNode, typicalEmission } from "../shader-node.js";

export const emission: ShaderNode<"emission"> = {
  albedo: ({ color }) => color,
  emission: {
    radiance: ({ color, strength }) => color.mul(strength),
    typical: ({ color, strength }) => typicalEmission(color, strength),
  },
};
