import { type Bool, type Int, int, type Vec3, vec3 } from "@rayfarm/jit";
import { FAR, RayKind } from "../bvh/ray.js";
import { Radiance } from "../film/radiance.js";
import { flagsOf, PartFlag, PASSES_SHADOWS } from "../geometry/part-flags.js";
import { clamped } from "./clamp.js";
import { interiorAfter, lampsAreSampled } from "./glass.js";
import { bouncesOf, mayBounce, transparentBouncesLeft } from "./history.js";
import { Interior, transmittanceWithin } from "./interior.js";
import { forEachLayer, type LightSource } from "./light-layers.js";
import { mediaAfter, MediumStack } from "./medium-stack.js";
import { type Path, pathState, type State } from "./state.js";
import { type Heading, spawnRay, Vertex } from "./vertex.js";

/** A shadow ray's light, less what it has lost so far, and the flags of the parts that it may pass. */
export const ShadowPayload = pathState({ light: "vec3", passes: "int" });

/** Of its path, where shadow rays pass transparent surfaces. */
export const ShadowHistory = pathState({ bounces: "int", transparentLeft: "int" });

export interface ShadowRay extends Heading {
  light: Vec3;
  /** Whether it goes to a sun or a point light. */
  toLamp: Bool;
  source?: LightSource;
}

/** Sends light from a vertex, whose part may have these `flags`, to `target`. Gives it as it is with nothing in the way. */
export function sendShadowRay(path: Path, flags: number, slot: number, shadow: ShadowRay, target: State): Vec3 {
  const { scene } = path;
  const { toLamp, transmitted, distance } = shadow;
  const isWanted = mayBounce(path).and(toLamp.and(transmitted).and(lampsAreSampled(path, flags)).not());
  const light = clamped(path, shadow.light.where(isWanted, 0), bouncesOf(path).add(1));

  const interior = scene.hasParts(PartFlag.solid) ? interiorAfter(path, flags, transmitted) : undefined;
  // A ray that leaves the scene unblocked was in no closed solid. One that is blocked may yet get through with more.
  const arriving =
    interior === undefined || distance === undefined || !scene.features.absorbs
      ? light
      : light.mul(transmittanceWithin(interior, distance.lt(FAR).select(distance, 0)).max(1e-20));
  const ray = path.traceShadow(slot, spawnRay(path, shadow, RayKind.shadow), arriving, target);
  forEachLayer(path, shadow.source ?? {}, bouncesOf(path).add(1), (layer, share) =>
    ray.split(layer, target === Radiance ? share : vec3(0)),
  );
  if (!scene.attenuatesShadows) return light;

  // From clear glass itself, the true way to a lamp is the one that BSDF samples take.
  const passesClear = toLamp.and(flagsOf(path.read(Vertex).part, flags)(PartFlag.clear).not());
  const passes: Int = passesClear.select(int(PASSES_SHADOWS), PASSES_SHADOWS & ~PartFlag.clear);
  ray.write(ShadowPayload, { light, passes });
  if (interior !== undefined) ray.write(Interior, interior);
  if (scene.media !== undefined) ray.write(MediumStack, mediaAfter(path, flags, transmitted));
  if (scene.hasParts(PartFlag.transparentToShadows))
    ray.write(ShadowHistory, { bounces: bouncesOf(path), transparentLeft: transparentBouncesLeft(path) });
  return light;
}
