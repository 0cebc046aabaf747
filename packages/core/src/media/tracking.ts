/**
 * Media that vary, by null collisions under a grid of majorants: Kutz et al. 2017, "Spectral and Decomposition
 * Tracking". Absorption and null collisions weigh the path, so with no scattering this is ratio tracking (Novák et al. 2014).
 */
import { type Bool, bool, callShared, type Float, float, type Int, log, repeatWhile, variable } from "@rayfarm/jit";
import { type Vec3, vec3, when } from "@rayfarm/jit";
import { hash, unitOf } from "../sampler/sampler.js";
import { majorantAt } from "./majorants.js";
import { packRay, unpackRay } from "./ray-arguments.js";
import type { InScattering, MediumRay, MediumSampler, MixtureAt } from "./segment.js";

/** A ray that has taken this many steps is given up as black. */
const MAX_STEPS = 1 << 14;

/** Russian roulette, below this share of the weight that the ray began with. */
const ROULETTE_BELOW = 0.15;

interface Flight {
  weight: Vec3;
  emission: Vec3;
  scatters: Bool;
  distance: Float;
  anisotropy: Float;
  /** The mean extinction where it scatters. */
  extinction: Float;
}

const meanOf = (color: Vec3): Float => color.sum().mul(1 / 3);

function randomStream(seed: Int): () => Float {
  const state = variable(seed);
  return () => {
    state.update((old) => old.add(0x9e3779b9));
    return unitOf(hash(state.get()));
  };
}

/** `importance` steers the choices, and has 1 as its largest channel. `u` is for the first free path. */
function track(mixtureAt: MixtureAt, ray: MediumRay, importance: Vec3, mayScatter: Bool, u: Float): Flight {
  const random = randomStream(ray.seed);
  const [weight, emission] = [variable(vec3(1)), variable(vec3(0))];
  const [distance, majorant, until] = [variable(ray.start), variable(float(0)), variable(ray.start)];
  const [anisotropy, extinction, steps] = [variable(float(0)), variable(float(0)), variable(float(0))];
  const [scatters, active] = [variable(bool(false)), variable(ray.start.lt(ray.end))];
  /** The optical depth under the majorant that is left before the next collision. */
  const depth = variable(log(u.oneMinus()).neg());

  const depthInCell = (): Float => majorant.get().mul(until.get().sub(distance.get()));
  const crossCells = (): void =>
    repeatWhile(
      () => active.get().and(depth.get().ge(depthInCell())),
      () => {
        depth.update((left) => left.sub(depthInCell()));
        distance.set(until.get());
        const next = majorantAt(ray, distance.get());
        majorant.set(next.majorant);
        until.set(next.until);
        steps.update((count) => count.add(1));
        active.set(distance.get().lt(ray.end).and(steps.get().lt(MAX_STEPS)));
      },
    );

  const collide = (): void => {
    const bound = majorant.get();
    distance.update((old) => old.add(depth.get().div(bound)).min(until.get()));
    const mixture = mixtureAt(ray, distance.get(), random());
    const arriving = weight.get().div(bound);
    emission.update((sum) => sum.add(arriving.mul(mixture.emission)));
    const scattered = arriving.mul(mixture.drawnScattering).where(mayScatter, 0);
    const passed = arriving.mul(vec3(bound).sub(mixture.extinction));
    const [toScatter, toPass] = [scattered, passed].map((part) => part.abs().mul(importance).maxComponent());
    const total = toScatter.add(toPass).max(ROULETTE_BELOW);
    const choice = random().mul(total);
    const [isScattered, isAlive] = [choice.lt(toScatter), choice.lt(toScatter.add(toPass))];
    weight.set(scattered.div(toScatter).where(isScattered, passed.div(toPass)).mul(total).where(isAlive, 0));
    scatters.set(isScattered);
    anisotropy.set(mixture.anisotropy);
    extinction.set(meanOf(mixture.extinction));
    depth.set(log(random().oneMinus()).neg());
    steps.update((count) => count.add(1));
    active.set(isAlive.and(isScattered.not()).and(steps.get().lt(MAX_STEPS)));
  };

  repeatWhile(
    () => active.get(),
    () => {
      crossCells();
      when(active.get(), collide);
    },
  );
  return {
    weight: weight.get().where(steps.get().lt(MAX_STEPS), 0),
    emission: emission.get(),
    scatters: scatters.get(),
    distance: distance.get(),
    anisotropy: anisotropy.get(),
    extinction: extinction.get(),
  };
}

export function trackingSampler(mixtureAt: MixtureAt): MediumSampler {
  /** One copy of the loop serves paths and shadow rays. */
  function fly(ray: MediumRay, importance: Vec3, mayScatter: Bool, u: Float): Flight {
    const own = [...importance.components, mayScatter.select(1, 0), u];
    const results = callShared("trackMedia", [...own, ...packRay(ray)], (r, g, b, may, first, ...packed) => {
      const flight = track(mixtureAt, unpackRay(packed), vec3(r, g, b), may.gt(0), first);
      const { weight, emission, scatters, distance, anisotropy, extinction } = flight;
      return [...weight.components, ...emission.components, scatters.select(1, 0), distance, anisotropy, extinction];
    });
    const [scatters, distance, anisotropy, extinction] = results.slice(6);
    const [weight, emission] = [0, 3].map((first) => vec3(results[first], results[first + 1], results[first + 2]));
    return { weight, emission, scatters: scatters.gt(0), distance, anisotropy, extinction };
  }

  function transmittance(ray: MediumRay): Vec3 {
    const seed = hash(ray.seed.add(ray.end.bits()));
    return fly({ ...ray, seed }, vec3(1), bool(false), unitOf(seed)).weight;
  }

  return {
    inScatteringSamples: 1,
    leastLampAngle: 1.6,
    transmittance,
    follow(ray, throughput, mayScatter, u) {
      const flight = fly(ray, throughput.div(throughput.maxComponent().max(1e-30)), mayScatter, u.x);
      const { distance, anisotropy } = flight;
      // The density of collisions is not known, so MIS goes by the extinction alone, as if the medium were thin.
      return {
        ...flight,
        sampleInScattering: (): InScattering => ({
          distance,
          weight: flight.weight.where(flight.scatters, 0),
          anisotropy,
          pdf: flight.extinction,
        }),
        inScatteringAt(at) {
          const mixture = mixtureAt(ray, at, u.y);
          const end = mixture.drawnScattering.sum().gt(0).and(mayScatter).select(at, ray.start);
          const weight = transmittance({ ...ray, end }).mul(mixture.drawnScattering);
          return { distance: at, weight, anisotropy: mixture.anisotropy, pdf: meanOf(mixture.extinction) };
        },
        typicalDistance: (random) => ray.start.mix(ray.end, random),
      };
    },
  };
}
