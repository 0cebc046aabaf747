import { bool, type Float } from "@rayfarm/jit";
import type { SurfaceNode } from "../surface-node.js";

export const wireframe: SurfaceNode<"wireframe"> = {
  outputs({ size }, { usePixelSize }, { surface }) {
    const { corners, incoming } = surface;
    const pixel = (): Float => {
      const [across, up] = surface.steps(surface.footprint).map((step) => step.cross(incoming).length());
      return across.add(up).mul(0.5);
    };
    // The triangle across an edge draws the other half of the line.
    const reach = size.mul(usePixelSize ? pixel() : 1).mul(0.5);
    const near = corners.map((corner, index) => {
      const edge = corners[(index + 1) % 3].sub(corner);
      return edge.cross(corner).lengthSquared().lt(edge.lengthSquared().mul(reach.square()));
    });
    return { fac: near.reduce((any, one) => any.or(one), bool(false)).select(1, 0) };
  },
};
