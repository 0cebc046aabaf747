import { negatedWhere } from "../../shapes/surface.js";
import type { SurfaceNode } from "../surface-node.js";
import { tangentSpaceOf } from "./tangent.js";

export const vectorDisplacement: SurfaceNode<"vector-displacement"> = {
  readsTangents: true,
  outputs({ vector, midlevel, scale }, { space }, { surface }) {
    const offset = vector.sub(midlevel).mul(scale);
    const map = surface.objectToWorld;
    if (space !== "tangent") return { displacement: space === "world" ? offset : map.direction(offset) };
    // Green runs along the normal.
    const { x, y, z } = tangentSpaceOf(surface, "");
    const seen = negatedWhere(y.mul(offset.z).add(z.mul(offset.y)), surface.frontFace.not());
    return { displacement: map.direction(x.mul(offset.x).add(seen)) };
  },
};
