import { safeNormalize } from "../arithmetic.js";
import type { SurfaceNode } from "../surface-node.js";

export const displacement: SurfaceNode<"displacement"> = {
  outputs({ height, midlevel, scale, normal }, { space }, { surface }) {
    const map = surface.objectToWorld;
    const unit = space === "world" ? normal : map.direction(safeNormalize(map.transposed(normal)));
    return { displacement: unit.mul(height.sub(midlevel).mul(scale)) };
  },
};
