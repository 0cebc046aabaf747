import type { SurfaceNode } from "../surface-node.js";

export const objectInfo: SurfaceNode<"object-info"> = {
  attributes: () => ["object color", "object index", "object random"],
  outputs({ materialIndex }, _, { surface }) {
    const { xyz, w, width } = surface.attribute("object color");
    return {
      location: surface.objectToWorld.translation,
      color: xyz.where(width.gt(0), 1),
      alpha: width.gt(0).select(w, 1),
      objectIndex: surface.attribute("object index").xyz.x,
      materialIndex,
      random: surface.attribute("object random").xyz.x,
    };
  },
};
