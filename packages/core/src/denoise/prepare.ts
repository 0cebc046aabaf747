/** The passes that turn a render into a signal with a trustworthy measure of its noise. */
import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { luminance } from "../color.js";
import { type Pass, PLANES, type SignalPlanes } from "./canvas.js";
import { meanSquare, TINY, tintAt, total } from "./weights.js";

/** Brighter light is held to this, so that sums of its squares stay finite. */
const BRIGHTEST = 1e12;

/** What pure, unstratified noise measures, since each pixel's factor is capped. More than this is detail. */
const MAX_NOISE_FACTOR = 0.75;

/** Takes the albedo out of the colour. */
export function demodulate(to: SignalPlanes): Pass {
  return {
    radius: 0,
    stage(here) {
      const tint = tintAt(here);
      const color = here.vec3(PLANES.color).map((channel) => channel.clamp(0, BRIGHTEST));
      const [alpha, samples] = [here.float(PLANES.alpha), here.float(PLANES.samples)];
      // One sample has no variance to report: take it to be all noise, and leave the rest to `calibrateNoise`.
      const measured = here.float(PLANES.variance).div(luminance(color).square().max(TINY));
      const relativeVariance = samples.lt(2).select(1, measured.clamp(0, 1));
      const light = color.div(tint);
      here.setSignal(to, {
        color: light,
        alpha,
        // Only the luminance's variance is known, and the noise is taken to have the pixel's own hue.
        noise: relativeVariance.mul(meanSquare(light)),
        // Each sample is either stopped or not.
        alphaNoise: alpha.mul(alpha.oneMinus()).max(0).div(samples.max(1)),
      });
    },
  };
}

const strength = (color: Vec3): Float => meanSquare(color).sqrt();

/** Dims a pixel that outshines nearly all around it, but only as far as its own variance makes it doubtful. */
export function tameFireflies(from: SignalPlanes, to: SignalPlanes): Pass {
  const radius = 2;
  return {
    radius,
    stage(here) {
      let [brightest, second] = [float(0), float(0)];
      for (const { pixels, distanceSquared } of here.around(radius)) {
        if (distanceSquared === 0) continue;
        const neighbour = strength(pixels.vec3(from.color));
        [brightest, second] = [brightest.max(neighbour), second.max(brightest.min(neighbour))];
      }
      const signal = here.signal(from);
      const own = strength(signal.color);
      const limit = second.mul(2).max(own.sub(signal.noise.sqrt().mul(2)));
      const scale = own.gt(limit).select(limit.div(own), 1);
      here.setSignal(to, { ...signal, color: signal.color.mul(scale), noise: signal.noise.mul(scale.square()) });
    },
  };
}

/**
 * Stratified samples are better than their variance says, by a factor that changes across the picture. This measures
 * the factor with a mask that ignores gradients and upright edges: Immerkær 1996, "Fast Noise Variance Estimation".
 */
export function measureNoise(from: SignalPlanes): Pass {
  return {
    radius: 1,
    stage(here) {
      const taps = here.around(1).map(({ pixels, distanceSquared }) => ({ pixels, k: [4, -2, 1][distanceSquared] }));
      const response = taps.reduce((sum, { pixels, k }) => sum.add(pixels.vec3(from.color).mul(k)), vec3(0));
      const expected = total(taps.map(({ pixels, k }) => pixels.float(from.noise).mul(k * k)));
      const known = expected.gt(TINY);
      // Detail looks like noise too, so no one pixel may count for much.
      here.setFloat(PLANES.noiseFactor, known.select(meanSquare(response).div(expected).min(2), 0));
      here.setFloat(PLANES.noiseFactorKnown, known.select(1, 0));
    },
  };
}

/** Applies the mean of those factors, and steadies each variance with its neighbours'. */
export function calibrateNoise(from: SignalPlanes, to: SignalPlanes): Pass {
  const radius = 3;
  return {
    radius,
    stage(here) {
      const sum = (plane: number, reach: number, center = here): Float =>
        total(center.around(reach).map(({ pixels }) => pixels.float(plane)));
      const factor = sum(PLANES.noiseFactor, radius).div(sum(PLANES.noiseFactorKnown, radius).max(1));
      const share = sum(PLANES.inside, 1).max(1).reciprocal();
      const signal = here.signal(from);
      const nearby = sum(from.noise, 1).mul(share).mix(signal.noise, 0.5);
      // A few pixels that all missed the light look dark and sure of it. The noise on every side of them says otherwise.
      const corners = [-2, 2].flatMap((dy) => [-2, 2].map((dx) => sum(from.noise, 1, here.beside(dx, dy))));
      const surrounding = corners.reduce((least, corner) => least.min(corner)).mul(1 / 9);
      const steady = nearby.max(surrounding).mul(factor.min(MAX_NOISE_FACTOR));
      // Variance that no neighbour shares comes from one rare path, and stratifying does nothing for that.
      const neighbours = here.around(1).filter(({ distanceSquared }) => distanceSquared > 0);
      const rare = signal.noise.sub(total(neighbours.map(({ pixels }) => pixels.float(from.noise))).mul(2 / 8));
      here.setSignal(to, { ...signal, noise: steady.max(rare), alphaNoise: sum(from.alphaNoise, 1).mul(share) });
    },
  };
}
