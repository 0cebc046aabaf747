/** Adds up the media that overlap at a point. */
import { callShared, type Float, float, type Int, int, repeatWhile, variable, type Vec3, vec3 } from "@rayfarm/jit";
import { Medium } from "./medium-record.js";
import { packRay, unpackRay } from "./ray-arguments.js";
import type { MediumRay, Mixture, MixtureAt } from "./segment.js";
import type { VolumeCoefficients } from "./volume.js";

/** Stages `use` for the lanes of each kind of medium in turn, with the coefficients of these parts' media at a point. */
export type VolumeProbe = (
  parts: Int,
  point: { position: Vec3; direction: Vec3; time: Float },
  use: (coefficients: VolumeCoefficients) => void,
) => void;

const usable = (coefficient: Vec3): Vec3 => coefficient.map((channel) => channel.clamp(0, 1e20));

function sumMedia(probe: VolumeProbe, ray: MediumRay, distance: Float, u: Float): Mixture {
  const [extinction, scattering, emission, drawn] = [0, 1, 2, 3].map(() => variable(vec3(0)));
  const [anisotropy, random] = [variable(float(0)), variable(u)];
  const add = (coefficients: VolumeCoefficients): void => {
    extinction.update((sum) => sum.add(usable(coefficients.absorption)));
    emission.update((sum) => sum.add(usable(coefficients.emission)));
    for (const scatterer of coefficients.scatterers) {
      const own = usable(scatterer.scattering);
      extinction.update((sum) => sum.add(own));
      scattering.update((sum) => sum.add(own));
      // Reservoir sampling, with one random number that is stretched again after each choice.
      const chance = own.sum().div(scattering.get().sum()).max(0);
      const taken = random.get().lt(chance);
      drawn.update((old) => own.where(taken, old));
      anisotropy.update((old) => taken.select(scatterer.anisotropy.clamp(-1, 1), old));
      random.update((old) => taken.select(old.div(chance), old.sub(chance).div(chance.oneMinus())).min(1 - 1e-7));
    }
  };

  const point = { position: ray.origin.add(ray.direction.mul(distance)), direction: ray.direction, time: ray.time };
  const left = ray.media.map((medium) => variable(medium));
  repeatWhile(
    () => left[0].get().ne(0),
    () => {
      probe(Medium.at(left[0].get()).get("part"), point, add);
      left.forEach((medium, index) => medium.set(left.at(index + 1)?.get() ?? int(0)));
    },
  );
  return {
    extinction: extinction.get(),
    scattering: scattering.get(),
    emission: emission.get(),
    drawnScattering: drawn.get().mul(scattering.get().sum().div(drawn.get().sum().max(1e-30))),
    anisotropy: anisotropy.get(),
  };
}

/** The media's code is emitted once, however many places ask for it. */
export function mixtureOf(probe: VolumeProbe): MixtureAt {
  return (ray, distance, u) => {
    const results = callShared("sumMedia", [distance, u, ...packRay(ray)], (at, random, ...packed) => {
      const { anisotropy, ...colors } = sumMedia(probe, unpackRay(packed), at, random);
      const { extinction, scattering, emission, drawnScattering } = colors;
      return [anisotropy, ...[extinction, scattering, emission, drawnScattering].flatMap((color) => color.components)];
    });
    const [extinction, scattering, emission, drawnScattering] = [1, 4, 7, 10].map((first) =>
      vec3(results[first], results[first + 1], results[first + 2]),
    );
    return { extinction, scattering, emission, drawnScattering, anisotropy: results[0] };
  };
}
