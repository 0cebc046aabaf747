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
import { type Bool, type Int, int, type Vec3, vec3, when } from "@rayfarm/jit";
import type { Bsdf } from "../bsdf/bsdf.js";
import { RayKind } from "../bvh/ray.js";
import { Radiance } from "../film/radiance.js";
import { globals } from "../globals.js";
import type { ShaderVariant } from "../shading/variants.js";
import { sampleLights, traceShadowRays, weighLightSamples } from "./direct-light.js";
import { backdropRadiance, crossedRadiance, emissionMisWeight, rayTypeOf, weightedSkyRadiance } from "./emission.js";
import { hasFirstHitChannels, recordFirstHit } from "./first-hit.js";
import { lightMisWeight } from "./mis.js";
import type { StagedScene } from "./scene.js";
import { catchShadows, isShadowCatcher } from "./shadow-catcher.js";
import type { Path, Steps } from "./state.js";
import { Absorption, finite, LastReceiver, Scattered, Transport } from "./transport.js";
import { bsdfAt, findVertex, materialPointAt, randomNumbers, spawnRay, tangentUvSetOf, Vertex } from "./vertex.js";

/** After the last scattering a ray only looks for light, and there may be none that it could find. */
export function isWorthTracing(scene: StagedScene, depth: Int): Bool {
  return depth.le(globals().get("maxBounces").add(Number(scene.hasVisibleLight)));
}

/** The path's ray has left the scene. */
export function onMiss(steps: Steps): void {
  when(
    steps.depth.eq(0),
    () => steps.run(showBackground),
    () => steps.run(addSkyEmission),
  );
  crossLights(steps);
}

/** The path's ray has hit a surface. */
export function onHit(steps: Steps, variant: ShaderVariant): void {
  const { scene, depth } = steps;
  const { shader } = variant.code;
  crossLights(steps);
  steps.run(findVertex, variant.shape, variant.instanced, tangentUvSetOf(variant));
  if (hasFirstHitChannels(scene)) when(depth.eq(0), () => steps.run(recordFirstHit, variant));

  if (shader.emission !== undefined) steps.run(addEmission, variant);
  if (shader.bsdf === undefined) return;
  when(depth.le(globals().get("maxBounces")), () => {
    if (isShadowCatcher(variant)) return catchShadows(steps, () => steps.run(scatter, variant));
    const { allDelta, transmits } = steps.inspect(scatter, variant);
    const samplesLights = !allDelta && scene.lightGroups.length > 0;
    if (samplesLights) steps.run(sampleLights, transmits, false);
    steps.run(scatter, variant);
    if (samplesLights) steps.run(traceShadowRays, Radiance);
    steps.run(continuePath);
  });
}

function addLight(path: Path, light: Vec3): void {
  const { radiance, alpha } = path.read(Radiance);
  path.write(Radiance, { radiance: radiance.add(finite(light)), alpha });
}

/** Area and sphere lights block nothing: a ray takes their light on its way. */
function crossLights(steps: Steps): void {
  const lights = steps.scene.nearLights;
  if (!lights?.crossable) return;
  when(steps.depth.gt(0).or(lights.kinds.some((kind) => kind.seenByCamera)), () => steps.run(addCrossedLights));
}

function addCrossedLights(path: Path): void {
  addLight(path, path.read(Transport).throughput.mul(crossedRadiance(path)));
}

function showBackground(path: Path): void {
  if (path.scene.features.transparent) path.write(Radiance, { radiance: 0, alpha: 0 });
  else path.write(Radiance, { radiance: finite(backdropRadiance(path, path.intersection().direction)), alpha: 1 });
}

function addSkyEmission(path: Path): void {
  const { throughput, bsdfPdf } = path.read(Transport);
  const { direction } = path.intersection();
  const radiance = weightedSkyRadiance(path.scene, direction, bsdfPdf, path.depth.sub(1), () => rayTypeOf(path));
  addLight(path, throughput.mul(radiance));
}

function addEmission(path: Path, variant: ShaderVariant): void {
  const { emission } = variant.code.shader;
  if (emission === undefined) return;
  const radiance = emission.radiance(materialPointAt(path, variant));
  const misWeight = emissionMisWeight(path, emission);
  addLight(path, path.read(Vertex).throughput.mul(radiance).mul(misWeight));
}

/** All that needs the BSDF: it weighs the light samples, and gives the next direction. */
function scatter(path: Path, variant: ShaderVariant): Pick<Bsdf, "allDelta" | "transmits"> {
  const { bsdf, point, toLocal, toWorld } = bsdfAt(path, variant);

  if (!bsdf.allDelta) {
    weighLightSamples(path, (light) => {
      const wi = toLocal(light.direction);
      const { value, pdf } = bsdf.evaluate(wi);
      const misWeight = lightMisWeight(path.scene, light.pdf, pdf);
      const { throughput } = path.read(Vertex);
      return { light: throughput.mul(value).mul(light.weight.mul(misWeight)), transmitted: wi.z.lt(0) };
    });
  }

  const u = randomNumbers(path, 0);
  const { wi, weight, pdf, isDelta } = bsdf.sample(vec3(u.x, u.y, u.z));
  const transmitted = wi.z.lt(0);
  path.write(Scattered, { direction: toWorld(wi), weight, pdf: isDelta.select(0, pdf), transmitted, roulette: u.w });

  const { position, normal, frontFace } = path.read(Vertex);
  if (path.scene.nearLights !== undefined && !bsdf.allDelta)
    path.write(LastReceiver, { position, normal, transmits: bsdf.transmits });
  const beyond = variant.code.shader.absorption?.(point).where(frontFace, 0);
  if (beyond !== undefined)
    path.write(Absorption, { absorption: beyond.where(transmitted, path.read(Absorption).absorption) });
  return { allDelta: bsdf.allDelta, transmits: bsdf.transmits };
}

/** A path goes on for sure while its throughput is above this; below, with the chance that brings it back up to this. */
const ROULETTE_BELOW = 1 / 8;

/** Russian roulette, and the ray of the BSDF sample. */
function continuePath(path: Path): void {
  const { direction, weight, pdf, transmitted, roulette } = path.read(Scattered);
  const throughput = finite(path.read(Vertex).throughput.mul(weight));
  const chance = throughput
    .maxComponent()
    .mul(1 / ROULETTE_BELOW)
    .min(1);
  const ray = spawnRay(path, { direction, transmitted }, pdf.gt(0).select(int(RayKind.scattered), RayKind.delta));
  path.write(Transport, { throughput: throughput.div(chance), bsdfPdf: pdf });
  path.extend(ray, roulette.lt(chance).and(direction.lengthSquared().gt(0.5)));
}
