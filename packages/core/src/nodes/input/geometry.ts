import { type Float, float, vec3 } from "@rayfarm/jit";
import type { SurfaceNode } from "../surface-node.js";
import { defaultTangent } from "./tangent.js";

const STORED = {
  tangent: "vertex generated",
  pointiness: "vertex pointiness",
  randomPerIsland: "vertex randomPerIsland",
} as const;

export const geometry: SurfaceNode<"new-geometry"> = {
  attributes: (_, wants) =>
    Object.entries(STORED).flatMap(([output, name]) => (wants(output as keyof typeof STORED) ? name : [])),
  outputs(_, __, { surface, wants }) {
    const stored = (output: keyof typeof STORED, missing: number): Float => {
      if (!wants(output)) return float(missing);
      const { xyz, width } = surface.attribute(STORED[output]);
      return width.gt(0).select(xyz.x, missing);
    };
    return {
      position: surface.position,
      normal: surface.normal,
      tangent: wants("tangent") ? defaultTangent(surface) : vec3(0),
      trueNormal: surface.trueNormal,
      incoming: surface.incoming,
      parametric: wants("parametric") ? surface.parametric : vec3(0),
      backfacing: surface.frontFace.select(0, 1),
      pointiness: stored("pointiness", 0.5),
      randomPerIsland: stored("randomPerIsland", 0),
    };
  },
};
