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
 * A ray that hits nothing is in `escape.ts`, and its way through a medium in `medium.ts`.
 */
import { type Bool, type Int, when } from "@rayfarm/jit";
import type { Bsdf } from "../bsdf/bsdf.js";
import { Radiance } from "../film/radiance.js";
import { PartFlag } from "../geometry/part-flags.js";
import { globals } from "../globals.js";
import type { ShaderVariant } from "../shading/variants.js";
import { addLight } from "./add-light.js";
import { depart } from "./departure.js";
import { sampleLights, shadowRoulette, traceShadowRays, weighLightSamples } from "./direct-light.js";
import { emissionMisWeight } from "./emission.js";
import { loseSightOf, recordFirstHitOf } from "./first-hit.js";
import { loseGuidesOf, recordGuidesOf } from "./guides.js";
import { isGuided, resampleDirection, rouletteScaleOf, sampleField, splitDirections } from "./guiding/guided-sample.js";
import { emitterOf } from "./light-layers.js";
import { scatterInMedium } from "./medium.js";
import { lightMisWeight } from "./mis.js";
import { scatteringAt } from "./scattering.js";
import type { StagedScene } from "./scene.js";
import { catchShadows, isShadowCatcher } from "./shadow-catcher.js";
import type { Path, Steps } from "./state.js";
import { enterSubsurface } from "./subsurface.js";
import { holdOut, passThrough } from "./transparency.js";
import { finite, ROULETTE_BELOW, Scattered, Transport } from "./transport.js";
import { findVertexOf, markEmerged, materialPointAt, randomNumbers, Vertex } from "./vertex.js";

/** The path's ray has hit a surface. */
export function onHit(steps: Steps, variant: ShaderVariant): void {
  const { shader } = variant.code;
  const mayScatter = steps.depth.le(lastDepth(steps.scene));
  // Without the flags that make no difference from here on, more variants share the steps.
  const flags = variant.flags & ~(PartFlag.singleSided | PartFlag.holdout | PartFlag.flat);
  findVertexOf(steps, variant);
  if (shader.holdout !== undefined || (variant.flags & PartFlag.holdout) !== 0) steps.run(holdOut, variant);

  // Emission.
  if (shader.emission !== undefined) steps.run(addEmission, variant);

  when(mayScatter, () => {
    if (isShadowCatcher(variant)) return catchShadows(steps, () => steps.run(scatter, variant));

    // Light sample and BSDF sample. Passing through, or going beneath the surface, may take the latter's place.
    if (shader.bsdf !== undefined) sampleLightsAndBsdf(steps, variant, flags);
    if (shader.transparent !== undefined) steps.run(passThrough, variant);
    if (shader.emergence !== undefined) steps.run(enterSubsurface);

    // Roulette.
    const threshold = variant.shape.type === "curves" ? ROULETTE_BELOW_AMONG_CURVES : ROULETTE_BELOW;
    if (shader.bsdf !== undefined || shader.transparent !== undefined) steps.run(playRoulette, flags, threshold);
  });

  recordFirstHitOf(steps, variant);
  when(mayScatter, () => recordGuidesOf(steps, variant));
}

/** L += β · Le · w_bsdf. */
function addEmission(path: Path, variant: ShaderVariant): void {
  const { emission } = variant.code.shader;
  if (emission === undefined) return;
  const radiance = emission.radiance(materialPointAt(path, variant));
  // Light samples never choose a strand.
  const isUnsampled = variant.shape.type === "curves" && emission.typical !== undefined;
  const misWeight = isUnsampled ? 1 : emissionMisWeight(path, emission);
  const { throughput, part } = path.read(Vertex);
  addLight(path, throughput.mul(radiance).mul(misWeight), emitterOf(path, part));
}

function sampleLightsAndBsdf(steps: Steps, variant: ShaderVariant, flags: number): void {
  const { allDelta, transmits } = steps.inspect(scatter, variant);
  const samplesLights = !allDelta && steps.scene.lightGroups.length > 0;
  if (samplesLights) steps.run(sampleLights, transmits, false);
  const guided = !allDelta && isGuided(steps.scene, variant);
  if (guided) steps.run(sampleField);
  steps.run(scatter, variant);
  if (guided)
    when(
      steps.maySplit(),
      () => steps.run(split, flags),
      () => steps.run(resampleDirection),
    );
  if (samplesLights) steps.run(traceShadowRays, flags, Radiance);
}

/** All that needs the BSDF: it weighs the light samples, and gives the next direction. */
function scatter(path: Path, variant: ShaderVariant): Pick<Bsdf, "allDelta" | "transmits"> {
  const bsdf = scatteringAt(path, variant);

  // β · f |cos θ| · Li / p_light · w_light, which a shadow ray then carries.
  if (!bsdf.allDelta) {
    weighLightSamples(path, (light) => {
      const { value, pdf, transmitted, scattered } = bsdf.evaluate(light);
      const misWeight = lightMisWeight(path.scene, light.pdf, pdf);
      const reflected = path.read(Vertex).throughput.mul(value);
      const survival = variant.shape.type === "curves" ? shadowRoulette(reflected.mul(misWeight), light.random) : 1;
      return { light: reflected.mul(light.weight.mul(misWeight)).mul(survival), transmitted, scattered };
    });
  }

  const u = randomNumbers(path, 0);
  path.write(Scattered, { ...bsdf.sample(u), roulette: u.w });
  return { allDelta: bsdf.allDelta, transmits: bsdf.transmits };
}

/** In place of `ROULETTE_BELOW` on curves, among which a ray costs several times as much. */
const ROULETTE_BELOW_AMONG_CURVES = 1 / 3;

/** β *= f |cos θ| / p_bsdf / q. `flags` are those that the vertex's part may have. */
function playRoulette(path: Path, flags: number, threshold: number): void {
  const { weight, roulette } = path.read(Scattered);
  const departure = depart(path, flags);
  const throughput = finite(path.read(Vertex).throughput.mul(weight));
  const chance = throughput
    .maxComponent()
    .mul(rouletteScaleOf(path))
    .mul(1 / threshold)
    .min(1);
  path.write(Transport, { throughput: throughput.div(chance), bsdfPdf: departure.bsdfPdf });
  departure.send(roulette.lt(chance));
}

/** The guiding field's direction becomes a branch beside the BSDF's. */
function split(path: Path, flags: number): void {
  splitDirections(path, (branch) => playRoulette(branch, flags, ROULETTE_BELOW));
}

/** The path has scattered in a medium before its ray's end. `medium.ts` has taken the light samples. */
export function onMediumScatter(steps: Steps): void {
  steps.run(scatterInMedium);
  loseGuidesOf(steps);
  loseSightOf(steps);
  steps.run(playRoulette, 0, ROULETTE_BELOW);
}

/** The path has walked beneath a surface, and come out. `variant` is one of `emergingVariants`. */
export function onEmerge(steps: Steps, variant: ShaderVariant): void {
  findVertexOf(steps, variant);
  steps.run(markEmerged);
  sampleLightsAndBsdf(steps, variant, 0);
  steps.run(playRoulette, 0, ROULETTE_BELOW);
}

/** The depth of the last vertex that may scatter. Paths that count their own bounces mostly end long before. */
const lastDepth = (scene: StagedScene): Int => globals().get(scene.tracksHistory ? "maxDepth" : "maxBounces");

/** After the last scattering a ray only looks for light, and there may be none that it could find. */
export function isWorthTracing(scene: StagedScene, depth: Int): Bool {
  return depth.le(lastDepth(scene).add(Number(scene.hasVisibleLight)));
}
