/**
 * The path tracer: Kajiya's estimator, with next-event estimation and multiple importance sampling (Veach 1997).
 * At each vertex, for a throughput β:
 *
 *     emission       L += β · Le · w_bsdf
 *     light sample   L += β · f |cos θ| · Li / p_light · w_light, if nothing is in the way
 *     BSDF sample    β *= f |cos θ| / p_bsdf
 *     roulette       go on with chance q, and β /= q
 *
 * It is cut into steps so that those which need no material are compiled once, and not once for each material.
 */
import { type Bool, bool, type Int, vec3, when } from "@rayfarm/jit";
import type { Bsdf } from "../bsdf/bsdf.js";
import { rayKindOfSample } from "../bvh/ray.js";
import { Radiance } from "../film/radiance.js";
import { flagsOf, PartFlag } from "../geometry/part-flags.js";
import { globals } from "../globals.js";
import { visiblePart } from "../lights/visibility.js";
import type { ShaderVariant } from "../shading/variants.js";
import { addLight } from "./add-light.js";
import { isBlind } from "./camera.js";
import { sampleLights, shadowRoulette, traceShadowRays, weighLightSamples } from "./direct-light.js";
import { backdropRadiance, crossedRadiance, emissionMisWeight, rememberReceiver, skyRadiance } from "./emission.js";
import {
  isGuided,
  resampleDirection,
  rouletteScaleOf,
  sampleField,
  weighFieldSample,
} from "./guiding/guided-sample.js";
import { loseSightOf, recordFirstHitOf } from "./first-hit.js";
import { bounceOnGlass, outsideIorAt } from "./glass.js";
import { loseGuidesOf, recordGuidesOf } from "./guides.js";
import { causticsAt, isCameraRay, recordBounce } from "./history.js";
import { emitterOf, GroupTally } from "./light-layers.js";
import { recordFirstScattering, recordLobes } from "./lobes.js";
import { scatterInMedium } from "./medium.js";
import { besideBoundary, mediaAfter, MediumStack } from "./medium-stack.js";
import { lightMisWeight } from "./mis.js";
import type { StagedScene } from "./scene.js";
import { catchShadows, isShadowCatcher } from "./shadow-catcher.js";
import { spectrumAt } from "./spectrum.js";
import type { Path, Steps } from "./state.js";
import { entersSubsurface, enterSubsurface, extendOrWalk, recordEntry } from "./subsurface.js";
import { cutOut, holdOut, passThrough } from "./transparency.js";
import { finite, Scattered, Transport } from "./transport.js";
import { bsdfAt, findVertexOf, markEmerged, materialPointAt, randomNumbers, spawnRay, Vertex } from "./vertex.js";

/** The depth of the last vertex that may scatter. Paths that count their own bounces mostly end long before. */
const lastDepth = (scene: StagedScene): Int => globals().get(scene.tracksHistory ? "maxDepth" : "maxBounces");

/** After the last scattering a ray only looks for light, and there may be none that it could find. */
export function isWorthTracing(scene: StagedScene, depth: Int): Bool {
  return depth.le(lastDepth(scene).add(Number(scene.hasVisibleLight)));
}

/** The path's ray has been traced. Area and sphere lights block nothing: it takes their light on its way. */
export function onRay(steps: Steps): void {
  const lights = steps.scene.crossableLights;
  if (lights === undefined) return;
  when(steps.depth.gt(0).or(lights.seenByCamera), () => steps.run(addCrossedLights));
}

/** The path has scattered in a medium before its ray's end. `medium.ts` has taken the light samples. */
export function onMediumScatter(steps: Steps): void {
  steps.run(scatterInMedium);
  loseGuidesOf(steps);
  loseSightOf(steps);
  steps.run(continuePath, 0, false);
}

/** The path's ray has left the scene. */
export function onMiss(steps: Steps): void {
  const isFirstRay = steps.depth.eq(0);
  when(isFirstRay.or(steps.scene.hasParts(PartFlag.transparent)), () => steps.run(addBackground));
  when(isFirstRay.not(), () => steps.run(addSkyEmission));
}

/** The path's ray has hit a surface. */
export function onHit(steps: Steps, variant: ShaderVariant): void {
  const { scene, depth } = steps;
  const { shader } = variant.code;
  const flags = variant.flags & ~(PartFlag.singleSided | PartFlag.holdout | PartFlag.flat);
  findVertexOf(steps, variant);
  if (shader.holdout !== undefined || (variant.flags & PartFlag.holdout) !== 0) steps.run(holdOut, variant);

  if (shader.emission !== undefined) steps.run(addEmission, variant);

  when(depth.le(lastDepth(scene)), () => {
    if (isShadowCatcher(variant)) return catchShadows(steps, () => steps.run(scatter, variant));
    if (shader.bsdf !== undefined) lightAndScatter(steps, variant, flags);
    if (shader.transparent !== undefined) steps.run(passThrough, variant);
    if (shader.emergence !== undefined) steps.run(enterSubsurface);
    if (shader.bsdf !== undefined || shader.transparent !== undefined)
      steps.run(continuePath, flags, variant.shape.type === "curves");
  });
  recordFirstHitOf(steps, variant);
  when(depth.le(lastDepth(scene)), () => recordGuidesOf(steps, variant));
}

/** The path has walked beneath a surface, and come out. `variant` is one of `emergingVariants`. */
export function onEmerge(steps: Steps, variant: ShaderVariant): void {
  findVertexOf(steps, variant);
  steps.run(markEmerged);
  lightAndScatter(steps, variant, 0);
  steps.run(continuePath, 0, false);
}

function lightAndScatter(steps: Steps, variant: ShaderVariant, flags: number): void {
  const { allDelta, transmits } = steps.inspect(scatter, variant);
  const samplesLights = !allDelta && steps.scene.lightGroups.length > 0;
  if (samplesLights) steps.run(sampleLights, transmits, false);
  const guided = !allDelta && isGuided(steps.scene, variant);
  if (guided) steps.run(sampleField);
  steps.run(scatter, variant);
  if (guided) steps.run(resampleDirection);
  if (samplesLights) steps.run(traceShadowRays, flags, Radiance);
}

function addCrossedLights(path: Path): void {
  const group = new GroupTally(path);
  addLight(path, path.read(Transport).throughput.mul(crossedRadiance(path, group)), { group });
}

/** What camera rays see behind everything. */
function addBackground(path: Path): void {
  const { throughput } = path.read(Transport);
  if (path.scene.features.transparent) return cutOut(path, vec3(0).where(isBlind(path), throughput));
  const group = new GroupTally(path);
  const radiance = backdropRadiance(path, path.intersection().direction, group);
  addLight(path, throughput.mul(radiance).where(isCameraRay(path), 0), { group, isEnvironment: true });
}

function addSkyEmission(path: Path): void {
  const group = new GroupTally(path);
  const light = path.read(Transport).throughput.mul(skyRadiance(path, group));
  addLight(path, light.where(isCameraRay(path).not(), 0), { group, isEnvironment: true });
}

function addEmission(path: Path, variant: ShaderVariant): void {
  const { emission } = variant.code.shader;
  if (emission === undefined) return;
  const radiance = emission.radiance(materialPointAt(path, variant));
  const isUnsampled = variant.shape.type === "curves" && emission.typical !== undefined;
  const misWeight = isUnsampled ? 1 : emissionMisWeight(path, emission);
  const { throughput, part } = path.read(Vertex);
  addLight(path, throughput.mul(radiance).mul(misWeight), emitterOf(path, part));
}

/** All that needs the BSDF: it weighs the light samples, and gives the next direction. */
function scatter(path: Path, variant: ShaderVariant): Pick<Bsdf, "allDelta" | "transmits"> {
  const spectrum = variant.code.shader.disperses === true ? spectrumAt(path) : undefined;
  const surroundings = {
    isThin: variant.shape.type === "curves" && variant.shape.form !== "spheres",
    ...causticsAt(path),
    outsideIor: outsideIorAt(path, variant.flags),
    wavelength: spectrum?.wavelength,
  };
  const local = bsdfAt(path, variant, surroundings);
  const { bsdf, toLocal, toWorld } = local;
  const { allDelta, transmits } = bsdf;

  if (!allDelta) {
    weighLightSamples(path, (light) => {
      const wi = toLocal(light.direction);
      const scattered = visiblePart(bsdf.evaluate(wi), wi, light);
      const value = scattered.value.mul(spectrum?.filter(wi.z.lt(0)) ?? 1);
      const misWeight = lightMisWeight(path.scene, light.pdf, scattered.pdf);
      const { throughput } = path.read(Vertex);
      const survival =
        variant.shape.type === "curves" ? shadowRoulette(throughput.mul(value).mul(misWeight), light.random) : 1;
      return {
        light: throughput.mul(value).mul(light.weight.mul(misWeight)).mul(survival),
        transmitted: wi.z.lt(0),
        scattered,
      };
    });
  }

  const u = randomNumbers(path, 0);
  const sample = bsdf.sample(vec3(u.x, u.y, u.z));
  const transmitted = sample.wi.z.lt(0);
  spectrum?.follow(transmitted);
  path.write(Scattered, {
    direction: toWorld(sample.wi),
    weight: sample.weight.mul(spectrum?.filter(transmitted) ?? 1),
    pdf: sample.isDelta.select(0, sample.pdf),
    transmitted,
    kind: rayKindOfSample(sample, sample.isTransmission ?? transmitted),
    transmits,
    roulette: u.w,
  });
  if (variant.code.shader.emergence !== undefined) recordEntry(path, sample.subsurface);
  if (!allDelta && isGuided(path.scene, variant)) weighFieldSample(path, local, sample.wi);
  recordLobes(path, bsdf, sample, vec3(u.x, u.y, u.z));
  return { allDelta, transmits };
}

/** A path goes on for sure while its throughput is above this; below, with the chance that brings it back up to this. */
const ROULETTE_BELOW = 1 / 8;

/** On curves, among which a ray costs several times as much. */
const ROULETTE_BELOW_AMONG_CURVES = 1 / 3;

/** Russian roulette, and the ray of the BSDF sample. `flags` are those that the vertex's part may have. */
function continuePath(path: Path, flags: number, amongCurves: boolean): void {
  const sample = path.read(Scattered);
  const passes = (flags & PartFlag.transparent) === 0 ? bool(false) : sample.isTransparent;
  const isTransparent = passes.and(flagsOf(path.read(Vertex).part, flags)(PartFlag.boundary).not());
  // A walk beneath the surface bounces where it comes out, and is still in the solids and media around its object.
  const enters = (flags & PartFlag.subsurface) === 0 ? bool(false) : entersSubsurface(path).and(passes.not());
  const crosses = sample.transmitted.and(enters.not());
  const plain = { kind: sample.kind, pdf: sample.pdf, passes: passes.or(enters), isTransparent, isFree: bool(false) };
  const bounce = bounceOnGlass(path, flags, plain, crosses);
  const { kind, allowed } = recordBounce(path, bounce);
  recordFirstScattering(path, passes);
  rememberReceiver(path, sample.transmits, bounce.passes);
  const ray = besideBoundary(path, flags, spawnRay(path, { ...sample, passes: bounce.passes }, kind));
  if ((flags & PartFlag.volume) !== 0) path.write(MediumStack, mediaAfter(path, flags, crosses));

  const throughput = finite(path.read(Vertex).throughput.mul(sample.weight));
  const chance = throughput
    .maxComponent()
    .mul(rouletteScaleOf(path))
    .mul(1 / (amongCurves ? ROULETTE_BELOW_AMONG_CURVES : ROULETTE_BELOW))
    .min(1);
  const survives = sample.roulette.lt(chance).and(sample.direction.lengthSquared().gt(0.5));
  path.write(Transport, { throughput: throughput.div(chance), bsdfPdf: bounce.pdf });
  if (enters.constant === 0) path.extend(ray, survives.and(allowed));
  else extendOrWalk(path, ray, survives.and(allowed), enters);
}
