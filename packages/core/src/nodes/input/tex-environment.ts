import { atan2, type Float, float, vec3 } from "@rayfarm/jit";
import { safeDivide, safeNormalize } from "../arithmetic.js";
import type { SurfaceNode } from "../surface-node.js";

export const texEnvironment: SurfaceNode<"tex-environment"> = {
  outputs({ vector }, { projection, interpolation }, { image }) {
    const { x, y, z } = safeNormalize(vector);
    const onBall = (part: Float): Float => safeDivide(part, y.oneMinus().mul(8).max(0).sqrt()).add(0.5);
    const [u, v] =
      projection === "mirror-ball"
        ? [onBall(x), onBall(z)]
        : [
            float(0.5).sub(atan2(y, x).mul(0.5 / Math.PI)),
            atan2(z, vec3(x, y, 0).length())
              .mul(1 / Math.PI)
              .add(0.5),
          ];
    return { color: image(u, v, { interpolation, extension: "repeat", separatesAlpha: false }).rgb };
  },
};
