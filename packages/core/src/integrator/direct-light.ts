/** Next-event estimation: candidates from each group of lights, and then one shadow ray for each group. */
import { type Bool, bool, type Float, forRange, type Int, int, variable, type Vec3, vec3 } from "@rayfarm/jit";
import type { BsdfValue } from "../bsdf/bsdf.js";
import { candidatesAt, type LightSample } from "../lights/light.js";
import { visibilityOf } from "../lights/visibility.js";
import { hash, unitOf } from "../sampler/sampler.js";
import { clamped } from "./clamp.js";
import { bouncesOf } from "./history.js";
import { groupOfSample, hasLightGroups, layersOf, type LightSource } from "./light-layers.js";
import { diffuseShareOf, lobesOfLightSample, tracksLobes } from "./lobes.js";
import { Candidate, resampleLights } from "./resampling.js";
import { sendShadowRay } from "./shadow-ray.js";
import { type Path, type State, vertexState } from "./state.js";
import { finite } from "./transport.js";
import { randomNumbers, Vertex } from "./vertex.js";

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
const fraction = (value: Float): Float => value.sub(value.floor());

/** A candidate's `visibleTo`, in a scene where some light has one. */
const CandidateVisibility = vertexState({ visibleTo: "int" });
const hasRestrictedLights = ({ scene }: Path): boolean => scene.lightGroups.some((group) => group.restricted);

/** For the film's light layers: a candidate's light group, and the diffuse share of its light. */
const CandidateSource = vertexState({ group: "int", diffuse: "vec3" });

/** Where each light group's candidates start and, last, where they all end. */
function candidateBounds({ scene, depth }: Path): Int[] {
  const bounds = [int(0)];
  for (const group of scene.lightGroups) bounds.push(bounds[bounds.length - 1].add(candidatesAt(group, depth)));
  return bounds;
}

/** `transmits` and `lampsOnly` are as in `Receiver`. */
export function sampleLights(path: Path, transmits: boolean, lampsOnly: boolean): void {
  const { scene, depth } = path;
  const bounds = candidateBounds(path);
  scene.lightGroups.forEach((group, index) => {
    const { x, y, z, w } = randomNumbers(path, index + 1);
    const count = candidatesAt(group, depth).toFloat();
    forRange(0, candidatesAt(group, depth), 1, (nth) => {
      // The number that matters most is stratified over the candidates; the others step along a lattice.
      const step = nth.toFloat();
      const strata = (u: Float): Float => u.add(step).div(count);
      const lattice = (u: Float, by: number): Float => fraction(u.add(step.mul(by)));
      const u = vec3(lattice(x, Math.SQRT2), lattice(y, GOLDEN_RATIO), strata(z));
      const { position, normal, time } = path.read(Vertex);
      const receiver = { position, normal, transmits: bool(transmits), time: scene.features.motion ? time : undefined };
      const sample = group.sample({ ...receiver, depth: bouncesOf(path), lampsOnly }, u, nth);
      const { direction, distance, weight, pdf } = sample;
      const candidate = { direction, distance, weight: weight.div(count), pdf: pdf.mul(count), random: w };
      path.writeCandidate(Candidate, bounds[index].add(nth), candidate);
      if (hasLightGroups(path))
        path.writeCandidate(CandidateSource, bounds[index].add(nth), { group: groupOfSample(path, group, sample) });
      if (hasRestrictedLights(path))
        path.writeCandidate(CandidateVisibility, bounds[index].add(nth), { visibleTo: visibilityOf(sample) });
    });
  });
}

/** Of the throughput times f |cos θ| and the MIS weight. A white matte surface that faces the light has 1 / π. */
const SHADOW_ROULETTE_BELOW = 0.03;

/**
 * Russian roulette on a light sample, which gives its factor. Among strands a shadow ray costs far more than shading,
 * and most samples miss a fibre's narrow lobes.
 */
export function shadowRoulette(importance: Vec3, random: Float): Float {
  const chance = importance
    .maxComponent()
    .mul(1 / SHADOW_ROULETTE_BELOW)
    .min(1);
  return unitOf(hash(random.bits())).lt(chance).select(chance.reciprocal(), 0);
}

/** Replaces each candidate's weight by the light that it would add. `scattered` is the part of the BSDF that gets it. */
export function weighLightSamples(
  path: Path,
  weigh: (sample: LightSample & { random: Float }) => { light: Vec3; transmitted: Bool; scattered: BsdfValue },
): void {
  forRange(0, candidateBounds(path)[path.scene.lightGroups.length], 1, (index) => {
    const visibility = hasRestrictedLights(path) && path.readCandidate(CandidateVisibility, index);
    const { light, transmitted, scattered } = weigh({ ...path.readCandidate(Candidate, index), ...visibility });
    path.writeCandidate(Candidate, index, { weight: finite(light), transmitted });
    if (tracksLobes(path)) path.writeCandidate(CandidateSource, index, { diffuse: diffuseShareOf(scattered) });
  });
}

/** A clamp takes more from one sample than from the mean of several. Cycles draws one, so each is judged as if alone. */
function clampCandidates(path: Path, first: Int, end: Int): void {
  const count = end.sub(first).toFloat();
  forRange(first, end, 1, (index) => {
    const alone = path.readCandidate(Candidate, index).weight.mul(count);
    path.writeCandidate(Candidate, index, { weight: clamped(path, alone, bouncesOf(path).add(1)).div(count) });
  });
}

/** Resamples the candidates from `first` up to `end`, and tells the film's light layers where the kept one comes from. */
function resampleWithSource(
  path: Path,
  first: Int,
  end: Int,
): ReturnType<typeof resampleLights> & { source?: LightSource } {
  if (layersOf(path).length === 0) return resampleLights(path, first, end);
  const initial = path.readCandidate(CandidateSource, first);
  const [group, diffuse] = [variable(initial.group), variable(initial.diffuse)];
  const sample = resampleLights(path, first, end, (index, isTaken) => {
    const later = path.readCandidate(CandidateSource, index);
    group.update((old) => isTaken.select(later.group, old));
    diffuse.update((old) => later.diffuse.where(isTaken, old));
  });
  const lobes = lobesOfLightSample(path, diffuse.get(), sample.transmitted);
  return { ...sample, source: { group: hasLightGroups(path) ? group.get() : undefined, lobes } };
}

/** Gives the light that each ray carries to `target`, if nothing blocks it. `flags` are those that the part may have. */
export function traceShadowRays(path: Path, flags: number, target: State): Vec3[] {
  const bounds = candidateBounds(path);
  return path.scene.lightGroups.map((group, index) => {
    if (path.scene.features.clamps) clampCandidates(path, bounds[index], bounds[index + 1]);
    const { pdf, ...sample } = resampleWithSource(path, bounds[index], bounds[index + 1]);
    const toLamp = group.distant ? bool(group === path.scene.distantLights) : pdf.eq(Infinity);
    return sendShadowRay(path, flags, index, { ...sample, aimed: !group.distant, toLamp }, target);
  });
}
