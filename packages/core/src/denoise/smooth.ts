import { float, vec3 } from "@rayfarm/jit";
import { type Pass, PLANES, type SignalPlanes } from "./canvas.js";
import { falloff, meanSquare, TINY } from "./weights.js";

const REACH = 2;

/** What each squared difference adds to a tap's distance. A signal's is in variances, and a depth's is relative. */
const COST = { signal: 0.15, normal: 10, albedo: 20, depth: 400, tap: 0.2 };

/**
 * One level of an edge-avoiding à-trous filter, whose taps are `step` pixels apart and which tracks the variance that
 * is left: Schied et al. 2017, "Spatiotemporal Variance-Guided Filtering".
 */
export function smooth(from: SignalPlanes, to: SignalPlanes, step: number): Pass {
  return {
    radius: REACH * step,
    stage(here) {
      const own = here.signal(from);
      const [normal, albedo, depth] = [here.vec3(PLANES.normal), here.vec3(PLANES.albedo), here.float(PLANES.depth)];
      const depthCost = float(COST.depth).div(depth.square().max(TINY));
      const noiseFloor = meanSquare(own.color).mul(1e-5).add(TINY).add(own.noise);

      // Sums of differences from this pixel, so that a flat area stays exactly as it is.
      let [weights, color, alpha, noise, alphaNoise] = [float(1), vec3(0), float(0), own.noise, own.alphaNoise];
      for (const { dx, dy, distanceSquared } of here.around(REACH)) {
        // Each tap is taken with its opposite. The corners count for too little to be worth their time.
        if (dy < 0 || (dy === 0 && dx <= 0) || distanceSquared > 5) continue;
        const pair = [step, -step].map((scale) => here.beside(dx * scale, dy * scale));
        const rises = pair.map((tap) => tap.float(PLANES.depth).sub(depth));
        // Along a slanted plane, the two cancel.
        const bend = rises[0].add(rises[1]).square();
        pair.forEach((tap, side) => {
          const other = tap.signal(from);
          const [colorStep, alphaStep] = [other.color.sub(own.color), other.alpha.sub(own.alpha)];
          const distance = meanSquare(colorStep)
            .div(noiseFloor.add(other.noise))
            .add(alphaStep.square().div(own.alphaNoise.add(TINY).add(other.alphaNoise)))
            .mul(COST.signal)
            .add(tap.vec3(PLANES.normal).sub(normal).lengthSquared().mul(COST.normal))
            .add(tap.vec3(PLANES.albedo).sub(albedo).lengthSquared().mul(COST.albedo))
            .add(rises[side].square().min(bend).mul(depthCost))
            .add(COST.tap * distanceSquared);
          const weight = falloff(distance).mul(tap.float(PLANES.inside));
          weights = weights.add(weight);
          color = color.add(colorStep.mul(weight));
          alpha = alpha.add(alphaStep.mul(weight));
          noise = noise.add(other.noise.mul(weight.square()));
          alphaNoise = alphaNoise.add(other.alphaNoise.mul(weight.square()));
        });
      }

      const scale = weights.reciprocal();
      here.setSignal(to, {
        color: own.color.add(color.mul(scale)),
        alpha: own.alpha.add(alpha.mul(scale)),
        noise: noise.mul(scale.square()),
        alphaNoise: alphaNoise.mul(scale.square()),
      });
    },
  };
}
