import { float, vec3 } from "@rayfarm/jit";
import { safeNormalize } from "../arithmetic.js";
import type { SurfaceNode } from "../surface-node.js";

export const hairInfo: SurfaceNode<"hair-info"> = {
  outputs(_, __, { surface }) {
    const [strand, zero] = [surface.strand?.isSphere === false ? surface.strand : undefined, float(0)];
    return {
      isStrand: float(Number(strand !== undefined)),
      intercept: strand?.intercept ?? zero,
      length: strand?.length ?? zero,
      thickness: strand?.radius.mul(2) ?? zero,
      tangentNormal: strand ? safeNormalize(strand.tangent.cross(surface.incoming).cross(strand.tangent)) : vec3(0),
      random: strand?.random ?? zero,
    };
  },
};
