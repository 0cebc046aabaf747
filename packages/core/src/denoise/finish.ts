import type { Bool } from "@rayfarm/jit";
import { type Pass, PLANES, type SignalPlanes } from "./canvas.js";
import { meanSquare, TINY, tintAt, total } from "./weights.js";

/** Gives back detail where more was taken away than noise can explain, and puts the albedo back into the colour. */
export function finish(noisy: SignalPlanes, clean: SignalPlanes): Pass {
  return {
    radius: 1,
    stage(here) {
      const taps = here.around(1).map(({ pixels }) => pixels);
      const removed = total(
        taps.map((tap) => meanSquare(tap.vec3(noisy.color).sub(tap.vec3(clean.color))).mul(tap.float(PLANES.inside))),
      );
      const explained = total(taps.map((tap) => tap.float(noisy.noise))).mul(4);
      const detail = explained.div(removed.max(TINY)).oneMinus().max(0);
      const color = here.vec3(clean.color).mix(here.vec3(noisy.color), detail).mul(tintAt(here));

      // An outline's alpha is coverage and not noise, and an opaque pixel beside it stays opaque.
      const [alpha, cleanAlpha] = [here.float(noisy.alpha), here.float(clean.alpha)];
      const anyIs = (value: number): Bool =>
        taps.map((tap) => tap.float(noisy.alpha).eq(value)).reduce((any, is) => any.or(is));
      const certain = here
        .float(noisy.alphaNoise)
        .eq(0)
        .or(anyIs(0).and(anyIs(1)))
        .or(alpha.eq(1).and(cleanAlpha.gt(0.9)));
      // Where no sample hit anything, there is only the sky, which has no noise.
      const isSky = here.vec3(PLANES.normal).lengthSquared().eq(0);
      here.setVec3(PLANES.color, here.vec3(PLANES.color).where(isSky, color));
      here.setFloat(PLANES.alpha, certain.or(isSky).select(alpha, cleanAlpha));
    },
  };
}
