import { safeNormalize } from "../arithmetic.js";
import type { SurfaceNode } from "../surface-node.js";

export const vectorDisplacement: SurfaceNode<"vector-displacement"> = {
  readsTangents: true,
  outputs({ vector, midlevel, scale }, { space }, { surface }) {
    const offset = vector.sub(midlevel).mul(scale);
    const map = surface.objectToWorld;
    if (space !== "tangent") return { displacement: space === "world" ? offset : map.direction(offset) };
    // Green runs along the normal.
    const { x: tangent, y: bitangent, z: normal } = surface.tangentSpace;
    const [x, z] = [tangent, bitangent].map((axis) => safeNormalize(surface.worldToObject.direction(axis)));
    const y = safeNormalize(map.transposed(normal));
    return { displacement: map.direction(x.mul(offset.x).add(y.mul(offset.y)).add(z.mul(offset.z))) };
  },
};
