import type { SurfaceNode } from "../surface-node.js";

export const lightFalloff: SurfaceNode<"light-falloff"> = {
  outputs({ strength, smooth }, _, { surface: { rayLength } }) {
    const squared = rayLength.square();
    const quadratic = strength.mul(smooth.gt(0).select(squared.div(squared.add(smooth)), 1));
    return { quadratic, linear: quadratic.mul(rayLength), constant: quadratic.mul(squared) };
  },
};
