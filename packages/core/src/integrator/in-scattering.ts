/**
 * Light samples along a ray in a medium. Points are drawn by transmittance and, for lights that have a place, also
 * equiangularly about one of those; the balance heuristic joins the two. Each point draws a light sample, and one of
 * all these candidates is resampled for a shadow ray.
 */
import {
  bool,
  callShared,
  type Float,
  float,
  forRange,
  type Int,
  int,
  variable,
  type Vec3,
  vec3,
  when,
} from "@rayfarm/jit";
import { Radiance } from "../film/radiance.js";
import { FewLamps } from "../lights/groups.js";
import { candidatesAt, type LightGroup, type LightSample } from "../lights/light.js";
import { isAmong, RAY_TYPES, visibilityOf } from "../lights/visibility.js";
import { Equiangular } from "../media/equiangular.js";
import { HenyeyGreenstein } from "../media/henyey-greenstein.js";
import type { InScattering, MediumRay, MediumSampler, Segment } from "../media/segment.js";
import { bouncesOf } from "./history.js";
import { groupOfSample, hasLightGroups } from "./light-layers.js";
import { inMedium } from "./lobes.js";
import { lightMisWeight } from "./mis.js";
import { sendShadowRay } from "./shadow-ray.js";
import type { Path } from "./state.js";
import { finite, Transport } from "./transport.js";
import { mediumNumbers, Vertex, vertexInSpace } from "./vertex.js";

const fraction = (value: Float): Float => value.sub(value.floor());

/** The nth point of Roberts' R3 sequence, which starts at `u`. */
const stepped = (u: Vec3, nth: Float): Vec3 => u.add(vec3(0.8191725, 0.6710436, 0.5497005).mul(nth)).map(fraction);

/** A group's code is long, and is needed at up to three places. */
function lightSampleAt(
  path: Path,
  index: number,
  { direction, time }: MediumRay,
  position: Vec3,
  u: Vec3,
  lamp?: Int,
): LightSample {
  const { lightGroups, features } = path.scene;
  const choice = lamp === undefined ? u.z : lamp.toFloat().add(0.5).div(lightGroups[index].candidates[0]);
  const args = [...position.components, ...direction.components, u.x, u.y, choice, time, bouncesOf(path).toFloat()];
  const results = callShared(`lightInMedium ${index}`, args, (x, y, z, dx, dy, dz, ux, uy, uz, moment, bounces) => {
    const receiver = {
      position: vec3(x, y, z),
      normal: vec3(dx, dy, dz),
      transmits: bool(true),
      depth: bounces.toInt(),
    };
    const sample = lightGroups[index].sample(
      { ...receiver, time: features.motion ? moment : undefined },
      vec3(ux, uy, uz),
    );
    const weight = sample.weight.where(isAmong(visibilityOf(sample), RAY_TYPES.volume), 0);
    const group = hasLightGroups(path) ? [groupOfSample(path, lightGroups[index], sample).toFloat()] : [];
    return [...sample.direction.components, ...weight.components, sample.distance, sample.pdf, ...group];
  });
  const [toward, weight] = [0, 3].map((first) => vec3(results[first], results[first + 1], results[first + 2]));
  return { direction: toward, weight, distance: results[6], pdf: results[7], group: results.at(8)?.toInt() };
}

function sampleGroup(
  path: Path,
  ray: MediumRay,
  segment: Segment,
  sampler: MediumSampler,
  group: LightGroup,
  index: number,
): void {
  const forPoints = mediumNumbers(path, 2 + 2 * index);
  const forLights = mediumNumbers(path, 3 + 2 * index);
  const uLight = vec3(forLights.x, forLights.y, forLights.z);
  const pointAt = (distance: Float): Vec3 => ray.origin.add(ray.direction.mul(distance));
  const kept = {
    at: variable(ray.start),
    direction: variable(ray.direction),
    distance: variable(float(0)),
    pdf: variable(float(0)),
    group: hasLightGroups(path) ? variable(int(0)) : undefined,
  };
  const [light, total, random] = [variable(vec3(0)), variable(float(0)), variable(forLights.w)];

  /** Weighted reservoir sampling. `scale` holds the point's MIS weight, and its density if `weight` does not. */
  const offer = (point: InScattering, scale: Float, u: Vec3, lamp?: Int): void => {
    const sample = lightSampleAt(path, index, ray, pointAt(point.distance), u, lamp);
    const phase = new HenyeyGreenstein(ray.direction, point.anisotropy).evaluate(sample.direction);
    // The path's own ray weighs what it finds as if the light samples were a surface's.
    const misWeight = lightMisWeight(path.scene, sample.pdf.mul(candidatesAt(group, path.depth).toFloat()), phase);
    const { throughput } = path.read(Transport);
    const own = finite(throughput.mul(point.weight).mul(sample.weight).mul(phase.mul(misWeight).mul(scale)));
    total.update((sum) => sum.add(own.sum()));
    const chance = own.sum().div(total.get()).max(0);
    const taken = random.get().lt(chance);
    random.update((old) => taken.select(old.div(chance), old.sub(chance).div(chance.oneMinus())).min(1 - 1e-7));
    light.update((old) => own.where(taken, old));
    kept.direction.update((old) => sample.direction.where(taken, old));
    kept.at.update((old) => taken.select(point.distance, old));
    kept.distance.update((old) => taken.select(sample.distance, old));
    kept.pdf.update((old) => taken.select(sample.pdf, old));
    kept.group?.update((old) => taken.select(sample.group ?? 0, old));
  };

  // Each of a few lamps has a round of its own, in which it is the pivot and the light sample.
  const isByLamp = group instanceof FewLamps && group.candidates[0] > 1;
  const rounds = isByLamp ? group.candidates[0] : sampler.inScatteringSamples;
  forRange(0, rounds, 1, (round) => {
    const nth = round.toFloat();
    const lamp = isByLamp ? round : undefined;
    const stratum = (u: Float): Float => (isByLamp ? u : u.add(nth).div(rounds));
    const byDistance = segment.sampleInScattering(stratum(forPoints.x));
    if (group.distant) return offer(byDistance, float(1 / rounds), stepped(uLight, nth));

    const lookout = pointAt(segment.typicalDistance(stratum(forPoints.z)));
    const pivot = lightSampleAt(path, index, ray, lookout, vec3(0.5, 0.5, stratum(forPoints.w)), lamp);
    const offset = lookout.sub(ray.origin).add(pivot.direction.mul(pivot.distance));
    const equiangular = new Equiangular(offset, ray.direction, [ray.start, ray.end], sampler.leastLampAngle);
    const bothPdfs = ({ distance, pdf }: InScattering): Float => pdf.add(equiangular.pdf(distance)).mul(rounds);
    offer(byDistance, byDistance.pdf.div(bothPdfs(byDistance)), stepped(uLight, nth.mul(2)), lamp);
    const distance = equiangular.sample(stratum(forPoints.y));
    const isDrawn = equiangular.pdf(distance).gt(0);
    when(isDrawn.any(), () => {
      const byAngle = segment.inScatteringAt(isDrawn.select(distance, ray.start));
      offer(byAngle, isDrawn.select(bothPdfs(byAngle).reciprocal(), 0), stepped(uLight, nth.mul(2).add(1)), lamp);
    });
  });

  path.write(Vertex, vertexInSpace(path.intersection(), pointAt(kept.at.get())));
  const shadow = {
    direction: kept.direction.get(),
    distance: kept.distance.get(),
    transmitted: bool(false),
    aimed: !group.distant,
    light: light.get().mul(total.get().div(light.get().sum()).max(0)),
    toLamp: group.distant ? bool(group === path.scene.distantLights) : kept.pdf.get().eq(Infinity),
    source: { group: kept.group?.get(), lobes: inMedium() },
  };
  sendShadowRay(path, 0, index, shadow, Radiance);
}

/** Sends a shadow ray for each group of lights. */
export function sampleInScattering(path: Path, ray: MediumRay, segment: Segment, sampler: MediumSampler): void {
  path.scene.lightGroups.forEach((group, index) => sampleGroup(path, ray, segment, sampler, group, index));
}
