/**
 * Follows a shadow ray that glass, a transparent surface or the boundary of a medium has blocked, from surface to surface, in a straight line.
 *
 * Its direction is taken for that of the light in air, and Snell's law gives the angle in each solid. That is exact
 * for thin walls and for parallel planes. Behind curved glass it gives about the right total, without the focus.
 */
import { type Bool, bool, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { FAR, RayKind } from "../bvh/ray.js";
import { Part } from "../geometry/layout.js";
import { flagsOf, PartFlag, PASSES_SHADOWS } from "../geometry/part-flags.js";
import { globals } from "../globals.js";
import type { ShaderVariant } from "../shading/variants.js";
import { interiorAfter, outsideIorAt } from "./glass.js";
import { shadowRayHistory } from "./history.js";
import { Interior, iorOf, transmittanceWithin } from "./interior.js";
import { mediaAfter, mediumRayOf, MediumStack } from "./medium-stack.js";
import { ShadowHistory, ShadowPayload } from "./shadow-ray.js";
import { type Path, pathState, type Steps } from "./state.js";
import { finite } from "./transport.js";
import { bsdfAt, findVertexOf, materialPointAt, spawnRay, Vertex } from "./vertex.js";

/** A ray that is still not through after this many surfaces counts as blocked. */
export const MAX_CROSSINGS = 256;

/** Where the ray ends, and how far it still has to go. `FAR` means that it has no end. */
const Goal = pathState({ end: "vec3", distance: "float" });

/** Plane boundaries make a light look nearer: the ray's `length` so far, and the sum of each stretch over its index. */
const Optics = pathState({ length: "float", reducedLength: "float", ior: "float", receiverIor: "float" });

/** Stands for `FAR` where lengths are squared. */
const DISTANT = 1e15;

/** Starts the ray again, with a unit direction. */
export function restartShadowRay(path: Path): void {
  const ray = path.shadowRay();
  const scale = ray.direction.length();
  const distance = ray.distance.lt(FAR).select(ray.distance.mul(scale), FAR);
  path.write(Goal, { end: ray.origin.add(ray.direction.mul(ray.distance.min(DISTANT))), distance });
  if (path.scene.hasParts(PartFlag.solid)) {
    const ior = iorOf(path.read(Interior).first);
    path.write(Optics, { length: 0, reducedLength: 0, ior, receiverIor: ior });
  }
  path.extendShadow({ ...ray, direction: ray.direction.div(scale), distance }, bool(true));
}

export function onShadowHit(steps: Steps, variant: ShaderVariant): void {
  findVertexOf(steps, variant);
  steps.run((variant.flags & PartFlag.transparentToShadows) !== 0 ? crossTransparent : crossGlass, variant);
  steps.run(continueShadowRay, variant.flags & (PASSES_SHADOWS | PartFlag.solid | PartFlag.flat | PartFlag.volume));
}

function attenuate(path: Path, transmittance: Vec3): void {
  const { light, passes } = path.read(ShadowPayload);
  path.write(ShadowPayload, { light: finite(light.mul(transmittance)), passes });
}

/** Of the solid that the ray is in, over this distance. */
const absorption = (path: Path, distance: Float): Vec3 =>
  path.scene.features.absorbs ? transmittanceWithin(path.read(Interior), distance) : vec3(1);

/** Of the media along the stretch that the ray has just come. */
const throughMedia = (path: Path): Vec3 =>
  path.scene.media?.transmittance(mediumRayOf(path, path.intersection())) ?? vec3(1);

/** For a ray that nothing has blocked, and that is in a medium. */
export function crossMediaUnblocked(path: Path): void {
  const ray = path.shadowRay();
  const scale = ray.direction.length();
  const distance = ray.distance.lt(FAR).select(ray.distance.mul(scale), FAR);
  const media = mediumRayOf(path, { ...ray, direction: ray.direction.div(scale), distance });
  attenuate(
    path,
    absorption(path, distance.lt(FAR).select(distance, 0)).mul(path.scene.media?.transmittance(media) ?? 1),
  );
}

function crossTransparent(path: Path, variant: ShaderVariant): void {
  const { bounces, transparentLeft } = path.read(ShadowHistory);
  const ray = shadowRayHistory(bounces, globals().get("maxTransparentBounces").sub(transparentLeft));
  const color = variant.code.shader.transparent?.(materialPointAt(path, variant, ray)) ?? vec3(0);
  const counts = flagsOf(path.read(Vertex).part, variant.flags)(PartFlag.boundary).not();
  attenuate(
    path,
    color.where(transparentLeft.gt(0).or(counts.not()), 0).mul(absorption(path, path.read(Vertex).distance)),
  );
  path.write(ShadowHistory, { bounces, transparentLeft: transparentLeft.sub(counts.toInt()) });
}

function crossGlass(path: Path, variant: ShaderVariant): void {
  const { part, normal, direction, frontFace, distance } = path.read(Vertex);
  const has = flagsOf(part, variant.flags);
  const isLeaving = has(PartFlag.solid).and(frontFace.not());
  const outsideIor = outsideIorAt(path, variant.flags);
  const nearIor = isLeaving.select(iorOf(Part.at(part).get("interior")), outsideIor ?? 1);
  const cosInAir = normal.dot(direction).abs().min(1);
  const sin = cosInAir.square().oneMinus().sqrt().div(nearIor).min(1);
  const cos = sin.square().oneMinus().sqrt().max(1e-4);

  const { bsdf } = bsdfAt(path, variant, { wo: vec3(sin, 0, cos), outsideIor, ray: undefined });
  const { color, reflectance } = bsdf.specularTransmission?.() ?? { color: vec3(0), reflectance: float(0) };
  const within = absorption(path, distance.mul(has(PartFlag.flat).and(isLeaving).select(cosInAir.div(cos), 1)));
  // The light that is reflected to and fro between a solid's two faces is a geometric series.
  const hasEntered: Bool = isLeaving.and(path.depth.gt(0));
  const roundTrip = within.mul(hasEntered.select(reflectance, 0)).map((share) => share.square());
  attenuate(path, color.mul(within).div(roundTrip.oneMinus().max(1e-6)));
}

function continueShadowRay(path: Path, flags: number): void {
  const vertex = path.read(Vertex);
  if (path.scene.media !== undefined) {
    attenuate(path, throughMedia(path));
    path.write(MediumStack, mediaAfter(path, flags, bool(true)));
  }
  if (path.scene.hasParts(PartFlag.solid)) {
    const has = flagsOf(vertex.part, flags);
    const interior = interiorAfter(path, flags, bool(true));
    const { length, reducedLength, ior, receiverIor } = path.read(Optics);
    const beyond = iorOf(interior.first);
    path.write(Interior, interior);
    // Curved glass spreads light as much as it gathers it, so entering it changes no apparent distance.
    path.write(Optics, {
      length: length.add(vertex.distance),
      reducedLength: reducedLength.add(vertex.distance.div(ior)),
      ior: has(PartFlag.flat).and(vertex.frontFace).select(beyond, ior.min(beyond)),
      receiverIor,
    });
  }

  const ray = spawnRay(
    path,
    { direction: vertex.direction, transmitted: bool(true), passes: bool(true) },
    RayKind.shadow,
  );
  const goal = path.read(Goal);
  const sight = goal.end.sub(ray.origin);
  const isAimed = goal.distance.lt(FAR).and(sight.dot(vertex.direction).gt(0));
  const distance = isAimed.select(sight.length(), goal.distance.lt(FAR).select(0, FAR));
  path.write(Goal, { end: goal.end, distance });
  const { light, passes } = path.read(ShadowPayload);
  const getsThrough = Part.at(vertex.part).get("flags").and(passes).ne(0).and(light.sum().gt(0));
  path.extendShadow({ ...ray, direction: sight.normalize().where(isAimed, vertex.direction), distance }, getsThrough);
}

/** The ray has come to its end: what is left of its light is in `ShadowPayload`. */
export function finishShadowRay(path: Path): void {
  if (path.scene.media !== undefined) attenuate(path, throughMedia(path));
  if (!path.scene.hasParts(PartFlag.solid)) return;
  const { distance } = path.read(Goal);
  const last = distance.min(DISTANT);
  const { length, reducedLength, ior, receiverIor } = path.read(Optics);
  // Paths carry radiance over the square of the index, so a receiver in water gets less by that factor.
  const apparent = reducedLength.add(last.div(ior)).mul(ior.max(receiverIor));
  attenuate(path, absorption(path, distance.lt(FAR).select(distance, 0)).mul(length.add(last).div(apparent).square()));
}
