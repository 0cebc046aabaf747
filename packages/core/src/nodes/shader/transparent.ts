import type { ShaderNode } from "../shader-node.js";

export const transparent: ShaderNode<"bsdf-transparent"> = {
  transparent: { color: ({ color }) => color.max(0), isPresent: () => true },
};
