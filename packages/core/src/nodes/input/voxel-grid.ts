import type { SurfaceNode } from "../surface-node.js";

export const voxelGrid: SurfaceNode<"voxel-grid"> = {
  outputs({ vector }, _, { voxels }) {
    const color = voxels(vector);
    return { fac: color.x === color.y ? color.x : color.sum().mul(1 / 3), color };
  },
};
