/** Media that are the same all along a ray, in closed form. */
import { exp, type Float, float, log, type Vec3, vec3 } from "@rayfarm/jit";
import type { InScattering, MediumSampler, MixtureAt } from "./segment.js";

/** Beer-Lambert. */
const decay = (rate: Vec3, distance: Float): Vec3 => rate.mul(distance.neg()).map(exp);

/** The integral of exp(−rate · t) over a length, with its series where the difference would cancel. */
function integralOfDecay(rate: Float, length: Float): Float {
  const depth = rate.mul(length);
  return depth
    .lt(0.02)
    .select(length.mul(depth.mul(depth.mul(1 / 6).sub(0.5)).add(1)), exp(depth.neg()).oneMinus().div(rate));
}

/** A distance up to `length`, in proportion to exp(−rate · t). */
function truncatedExponential(rate: Float, length: Float, u: Float): Float {
  const area = integralOfDecay(rate, length).mul(u);
  const share = area.mul(rate);
  const series = area.mul(share.mul(share.mul(1 / 3).add(0.5)).add(1));
  return share
    .lt(0.02)
    .select(series, log(share.oneMinus().max(1e-30)).neg().div(rate))
    .min(length);
}

/** Picks one channel's value by these chances, and stretches `u` so that it can be used again. */
function pickChannel(values: Vec3, chances: Vec3, u: Float): { value: Float; rest: Float } {
  const [isFirst, isSecond] = [u.lt(chances.x), u.lt(chances.x.add(chances.y))];
  const of = ({ x, y, z }: Vec3): Float => isFirst.select(x, isSecond.select(y, z));
  const before = of(vec3(0, chances.x, chances.x.add(chances.y)));
  return {
    value: of(values),
    rest: u
      .sub(before)
      .div(of(chances))
      .clamp(0, 1 - 1e-7),
  };
}

const sharesOf = (weights: Vec3): Vec3 => weights.add(1e-20).div(weights.add(1e-20).sum());

/**
 * Distances are drawn for one channel and weighed by the mean density of all three, as in Chiang, Kutz and Burley 2016,
 * "Practical and Controllable Subsurface Scattering". Absorption only weighs them, so a medium that scatters nothing
 * adds no noise.
 */
export function homogeneousSampler(mixtureAt: MixtureAt): MediumSampler {
  return {
    inScatteringSamples: 2,
    leastLampAngle: 0.5,
    transmittance: (ray) => decay(mixtureAt(ray, ray.start, float(0)).extinction, ray.end.sub(ray.start)),

    follow(ray, throughput, mayScatter, u) {
      const { extinction, scattering, emission, drawnScattering, anisotropy } = mixtureAt(ray, ray.start, u.y);
      const length = ray.end.sub(ray.start);
      const reach = extinction.map((rate) => integralOfDecay(rate, length));

      const rates = scattering.where(mayScatter, 0);
      const chances = sharesOf(throughput);
      const channel = pickChannel(rates, chances, u.z);
      const free = log(u.x.oneMinus()).neg().div(channel.value);
      const scatters = free.lt(length);
      const travelled = scatters.select(free, length);
      const survival = decay(rates, travelled).mul(chances);
      const pdf = scatters.select(survival.dot(rates), survival.sum());

      const lit = sharesOf(throughput.mul(scattering).mul(reach));
      const inScatteringAt = (distance: Float): InScattering => {
        const transmittance = decay(extinction, distance.sub(ray.start));
        const density = transmittance.div(reach.max(1e-30)).dot(lit);
        return { distance, weight: transmittance.mul(drawnScattering), anisotropy, pdf: density };
      };
      const typicalDistance = (random: Float): Float => {
        const { value, rest } = pickChannel(extinction, lit, random);
        return ray.start.add(truncatedExponential(value, length, rest));
      };
      return {
        emission: emission.mul(reach),
        scatters,
        distance: ray.start.add(travelled),
        anisotropy,
        weight: decay(extinction, travelled).mul(drawnScattering.where(scatters, 1)).div(pdf.max(1e-30)),
        inScatteringAt,
        typicalDistance,
        sampleInScattering(random) {
          const point = inScatteringAt(typicalDistance(random));
          return { ...point, weight: point.weight.div(point.pdf.max(1e-30)) };
        },
      };
    },
  };
}
