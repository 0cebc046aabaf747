/**
 * The shadow catcher, by differential rendering (Debevec 1998). Only the camera sees it. A path ends there, having
 * measured the direct light on a white matte surface with and without what is in the way; the pixel then shows what
 * lies behind, dimmed by the ratio of the two sums.
 */
import { bool, type Float, int } from "@rayfarm/jit";
import { RayKind } from "../bvh/ray.js";
import { luminance } from "../color.js";
import type { ColorEstimator, Pixel } from "../film/pixel.js";
import { Radiance } from "../film/radiance.js";
import type { ObjectMaterial, SceneObject } from "../geometry/scene-object.js";
import { RAY_TYPES } from "../lights/visibility.js";
import { lambertian } from "../materials/lambertian.js";
import type { ShaderVariant } from "../shading/variants.js";
import { sampleLights, traceShadowRays } from "./direct-light.js";
import { backdropRadiance, weightedSkyRadiance } from "./emission.js";
import type { KernelFeatures } from "./features.js";
import { layersOf } from "./light-layers.js";
import { sendShadowRay } from "./shadow-ray.js";
import { type Path, pathState, type Steps } from "./state.js";
import { finite, Scattered } from "./transport.js";
import { Vertex } from "./vertex.js";

const CATCHER: ObjectMaterial = {
  type: "own",
  name: "shadow catcher",
  define: (inputs) => lambertian({ type: "lambertian", color: { value: [1, 1, 1] } }, inputs),
};

export const isShadowCatcher = ({ code }: ShaderVariant): boolean => code.name === "shadow catcher";

/** Makes the parts that catch shadows objects of their own. */
export function splitShadowCatchers(object: SceneObject): SceneObject[] {
  const catchers = object.parts.filter(({ material }) => material.type === "shadow-catcher");
  if (catchers.length === 0) return [object];
  return [
    { ...object, parts: object.parts.filter(({ material }) => material.type !== "shadow-catcher") },
    { ...object, parts: catchers.map((part) => ({ ...part, material: CATCHER })), visibleTo: RayKind.camera },
  ].filter(({ parts }) => parts.length > 0);
}

/** What lies behind the catcher, and 1 if the sample met one, less where it fades. */
const Backdrop = pathState({ backdrop: "vec3", caught: "float" }, () => ({ backdrop: 0, caught: 0 }));

/** The light that reaches the catcher, and how bright it would be with nothing in the way. */
const Received = pathState({ received: "vec3", unblocked: "float" }, () => ({ received: 0, unblocked: 0 }));

/** A catcher's BSDF sample is one more shadow ray. */
export const extraShadowRays = ({ variants }: KernelFeatures): number => Number(variants.some(isShadowCatcher));

/** Takes the place of a vertex's light sample, BSDF sample and roulette. `scatter` runs the BSDF's step. */
export function catchShadows(steps: Steps, scatter: () => void): void {
  // Lamps only: a model that shades the ground from its own emission would stand in a dark haze.
  if (steps.scene.lightGroups.length > 0) steps.run(sampleLights, false, true);
  scatter();
  steps.run(measureShadow);
}

function measureShadow(path: Path): void {
  const { scene } = path;
  const { direction, pdf, transmitted } = path.read(Scattered);
  const lights = traceShadowRays(path, 0, Received);
  const ray = { direction, bsdfPdf: pdf, depth: path.depth, bounces: int(0), seesSuns: bool(true) };
  const fromSky = finite(weightedSkyRadiance(scene, { ...ray, typeOf: () => int(RAY_TYPES.diffuse) }));
  const toSky = { direction, transmitted, light: fromSky, toLamp: bool(false) };
  lights.push(sendShadowRay(path, 0, lights.length, toSky, Received));
  const vertex = path.read(Vertex);
  const fades = scene.features.variants.some((variant) => isShadowCatcher(variant) && variant.shape.hasColors);
  path.write(Radiance, { radiance: 0, alpha: 0 });
  for (const { state } of layersOf(path)) path.write(state, { light: 0 });
  path.write(Backdrop, {
    backdrop: scene.features.transparent ? 0 : finite(backdropRadiance(path, vertex.direction)),
    caught: fades ? vertex.vertexAlpha : 1,
  });
  const unblocked = luminance(lights.reduce((sum, light) => sum.add(light)));
  path.write(Received, { received: 0, unblocked });
}

/** The share of the direct light that reaches the catcher. */
function litShare(pixel: Pixel): Float {
  const { received, unblocked } = pixel.sum(Received);
  return luminance(received).div(unblocked).min(1);
}

/** Of one sample of that share, which is lit or not: Bernoulli's p (1 − p). */
const shadowVariance = (pixel: Pixel): Float => litShare(pixel).mul(litShare(pixel).oneMinus());

/** Lays the shadows that were caught behind what `plain` estimates. */
export function withCaughtShadows(plain: ColorEstimator, { variants }: KernelFeatures): ColorEstimator {
  if (!variants.some(isShadowCatcher)) return plain;
  return {
    sums(pixel) {
      const [{ radiance, alpha }, { backdrop, caught }] = [plain.sums(pixel), pixel.sum(Backdrop)];
      const lit = litShare(pixel);
      return { radiance: radiance.add(backdrop.mul(lit)), alpha: alpha.add(caught.mul(lit.oneMinus())) };
    },
    relativeVariance: (pixel) =>
      plain.relativeVariance(pixel).add(shadowVariance(pixel).mul(pixel.sum(Backdrop).caught).div(pixel.samples)),
    luminanceVariance(pixel) {
      const backdrop = luminance(pixel.mean(pixel.sum(Backdrop).backdrop));
      return plain.luminanceVariance(pixel).add(backdrop.square().mul(shadowVariance(pixel)));
    },
  };
}
