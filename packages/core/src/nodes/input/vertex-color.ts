import type { SurfaceNode } from "../surface-node.js";

export const vertexColor: SurfaceNode<"vertex-color"> = {
  attributes: ({ layerName }) => [`vertex ${layerName}`],
  outputs(_, { layerName }, { surface }) {
    const { xyz, w } = surface.attribute(`vertex ${layerName}`);
    return { color: xyz, alpha: w };
  },
};
