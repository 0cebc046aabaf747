import { float, forRange, type Int, int, vec3, when } from "@rayfarm/jit";
import { type Pass, PLANES, type SignalPlanes } from "./canvas.js";
import { LeastSquares, type Observation } from "./least-squares.js";
import { falloff, meanSquare, TINY, tintAt } from "./weights.js";

/** Out to the first radius, each noisy pixel is a tap. Beyond it, one smoothed pixel in four stands for the others. */
const DENSE_RADIUS = 3;
const RADIUS = 8;

/** What squared differences add to a tap's distance: the pilot's in variances, and the position's in radii. */
const SIGNAL_COST = 0.2;
const POSITION_COST = 1.5;

/** For the slopes by position, normal and albedo. */
const RIDGES = [0.1, 0.1, 0.01, 0.01, 0.01, 0.002, 0.002, 0.002];

/** The pilot's own value counts as this much of a tap. */
const PILOT_WEIGHT = 0.3;

/**
 * Fits the colours around each pixel as a linear function of position, normal and albedo, and takes the fit's value at
 * the pixel. Unlike a mean, that keeps gradients, textures and anti-aliased edges: Bitterli et al. 2016, "Nonlinearly
 * Weighted First-order Regression for Denoising Monte Carlo Renderings". The smoothed `pilot` tells which pixels belong
 * together.
 */
export function regress(noisy: SignalPlanes, pilot: SignalPlanes, to: SignalPlanes): Pass {
  return {
    radius: RADIUS,
    stage(here) {
      const own = here.signal(pilot);
      const [normal, albedo, tint] = [here.vec3(PLANES.normal), here.vec3(PLANES.albedo), tintAt(here)];
      const ownColor = own.color.mul(tint);
      const [noise, brightness] = [here.float(noisy.noise), meanSquare(own.color).add(TINY)];
      const colorScale = float(SIGNAL_COST).div(noise.mul(0.5).add(own.noise).add(brightness.mul(1e-4)).add(TINY));
      const alphaScale = float(SIGNAL_COST).div(here.float(noisy.alphaNoise).mul(0.5).add(1e-5));

      // The noisier the pixel, the less its slopes are believed.
      const doubt = noise.div(brightness).min(4).mul(10).add(1);
      const fit = new LeastSquares([...RIDGES.map((ridge) => doubt.mul(ridge)), float(PILOT_WEIGHT)], 4);

      const observe = (source: SignalPlanes, importance: number, dx: Int, dy: Int): Observation => {
        const tap = here.moved(dx, dy);
        const position = [dx, dy].map((offset) => offset.toFloat().mul(1 / RADIUS));
        const [normalStep, albedoStep] = [tap.vec3(PLANES.normal).sub(normal), tap.vec3(PLANES.albedo).sub(albedo)];
        const distance = meanSquare(tap.vec3(pilot.color).sub(own.color))
          .mul(colorScale)
          .add(tap.float(pilot.alpha).sub(own.alpha).square().mul(alphaScale))
          .add(normalStep.lengthSquared().add(albedoStep.lengthSquared()))
          .add(position[0].square().add(position[1].square()).mul(POSITION_COST));
        const color = tap.vec3(source.color).mul(tintAt(tap)).sub(ownColor);
        return {
          weight: falloff(distance).mul(tap.float(PLANES.inside)).mul(importance),
          features: [...position.map((offset) => offset.spread()), ...normalStep.components, ...albedoStep.components],
          values: [...color.components, tap.float(source.alpha).sub(own.alpha)],
        };
      };

      /** The taps of a ring, `step` apart, each with its opposite. */
      const addRing = (source: SignalPlanes, step: number, inner: number, outer: number): void =>
        forRange(0, outer + 1, step, (dy) =>
          forRange(0, 2 * outer + 1, step, (column) => {
            const dx = column.sub(outer);
            const distanceSquared = dx.mul(dx).add(dy.mul(dy));
            const inRing = distanceSquared.gt(inner * (inner + 1)).and(distanceSquared.le(outer * (outer + 1)));
            when(inRing.and(dy.gt(0).or(dx.gt(0))), () => {
              fit.add([1, -1].map((sign) => observe(source, step, dx.mul(sign), dy.mul(sign))));
            });
          }),
        );
      fit.add([observe(noisy, 1, int(0), int(0))]);
      addRing(noisy, 1, 0, DENSE_RADIUS);
      addRing(pilot, 2, DENSE_RADIUS, RADIUS);

      const [r, g, b, alpha] = fit.constants();
      const color = ownColor
        .add(vec3(r, g, b))
        .max(0)
        .div(tint);
      here.setSignal(to, { ...own, color, alpha: own.alpha.add(alpha).clamp(0, 1) });
    },
  };
}
