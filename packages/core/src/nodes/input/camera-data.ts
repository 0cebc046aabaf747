import { safeNormalize } from "../arithmetic.js";
import type { SurfaceNode } from "../surface-node.js";

export const cameraData: SurfaceNode<"camera-data"> = {
  outputs: (_, __, { surface: { cameraPosition } }) => ({
    viewVector: safeNormalize(cameraPosition),
    viewZDepth: cameraPosition.z,
    viewDistance: cameraPosition.length(),
  }),
};
