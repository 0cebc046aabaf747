/**
 * A path's way through media, before it reaches the surface that its ray has found:
 *
 *     emission       L += β ∫ T Le
 *     light sample   L += β ∫ T σs p Li · w_light: see `in-scattering.ts`
 *     free path      it scatters at a distance t, and β *= T σs / pdf; or it gets through, and β *= T / chance
 */
import { bool, float, int, vec3 } from "@rayfarm/jit";
import { FAR, RayKind } from "../bvh/ray.js";
import { HenyeyGreenstein } from "../media/henyey-greenstein.js";
import type { MediumSampler } from "../media/segment.js";
import { addLight } from "./add-light.js";
import { mayBounce } from "./history.js";
import { sampleInScattering } from "./in-scattering.js";
import { mediumRayOf } from "./medium-stack.js";
import { type Path, pathState } from "./state.js";
import { finite, Scattered, Transport } from "./transport.js";
import { mediumNumbers, Vertex, vertexInSpace } from "./vertex.js";

/** Whether the path has scattered before its ray's end, and how. */
export const MediumEvent = pathState({ scatters: "bool", distance: "float", anisotropy: "float" });

export function crossMedia(path: Path, sampler: MediumSampler): void {
  const hit = path.intersection();
  const ray = mediumRayOf(path, hit);
  const { throughput, bsdfPdf } = path.read(Transport);
  const canScatter = path.scene.features.media?.scatters === true;
  const mayScatter = mayBounce(path).and(canScatter);
  const u = mediumNumbers(path, 0);
  const segment = sampler.follow(ray, throughput, mayScatter, vec3(u.x, u.y, u.z));

  addLight(path, throughput.mul(segment.emission));
  if (canScatter) sampleInScattering(path, ray, segment, sampler);
  path.write(Transport, { throughput: finite(throughput.mul(segment.weight)), bsdfPdf });
  if (canScatter)
    path.write(MediumEvent, {
      scatters: segment.scatters,
      distance: segment.distance.min(FAR),
      anisotropy: segment.anisotropy,
    });
}

/** Makes a vertex where the path has scattered, and samples the phase function there. */
export function scatterInMedium(path: Path): void {
  const hit = path.intersection();
  const { distance, anisotropy } = path.read(MediumEvent);
  const { throughput } = path.read(Transport);
  path.write(Vertex, { ...vertexInSpace(hit, hit.origin.add(hit.direction.mul(distance))), throughput });
  const u = mediumNumbers(path, 1);
  const { direction, pdf } = new HenyeyGreenstein(hit.direction, anisotropy).sample(u.x, u.y);
  const sample = { direction, pdf, weight: float(1), kind: int(RayKind.volume), roulette: u.w };
  path.write(Scattered, { ...sample, transmitted: bool(false), transmits: bool(true) });
}
