import { type Bool, type Float, float } from "@rayfarm/jit";
import type { SurfaceNode } from "../surface-node.js";

const oneIf = (condition: Bool | undefined): Float => condition?.select(1, 0) ?? float(0);

/** Shadow rays and light samples count the bounce that they leave from. */
export const lightPath: SurfaceNode<"light-path"> = {
  readsRay: true,
  outputs(_, __, { surface: { ray, rayLength } }) {
    const zero = float(0);
    return {
      isCameraRay: oneIf(ray?.isCamera),
      isShadowRay: oneIf(ray?.isShadow),
      isDiffuseRay: oneIf(ray?.isDiffuse),
      isGlossyRay: oneIf(ray?.isGlossy),
      isSingularRay: oneIf(ray?.isSingular),
      isReflectionRay: oneIf(ray?.isReflection),
      isTransmissionRay: oneIf(ray?.isTransmission),
      isVolumeScatterRay: oneIf(ray?.isVolumeScatter),
      rayLength,
      rayDepth: ray?.depth ?? float(1),
      diffuseDepth: ray?.diffuseDepth ?? zero,
      glossyDepth: ray?.glossyDepth ?? zero,
      transparentDepth: ray?.transparentDepth ?? zero,
      transmissionDepth: ray?.transmissionDepth ?? zero,
      portalDepth: zero,
    };
  },
};
