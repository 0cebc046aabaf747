/** The light that rays find by themselves, with its MIS weights: on surfaces, in the sky, and in lights that they cross. */
import { type Bool, bool, computeWhere, type Float, float, type Int, int, type Vec3, vec3 } from "@rayfarm/jit";
import { RayKind } from "../bvh/ray.js";
import { Part, Triangle } from "../geometry/layout.js";
import { EMITTER_BYTES } from "../lights/emitter-kinds.js";
import type { LightRay } from "../lights/kinds.js";
import { candidatesAt, type LightGroup, type LightTally, type Receiver } from "../lights/light.js";
import { isAmong, RAY_TYPES } from "../lights/visibility.js";
import type { Shader } from "../materials/material.js";
import { isBlind } from "./camera.js";
import { ignoresLamps } from "./glass.js";
import { bounceDepthOf, bouncesOf, isCameraRay, rayKindOf } from "./history.js";
import { Interior, transmittanceWithin } from "./interior.js";
import { mediumRayOf } from "./medium-stack.js";
import { bsdfMisWeight } from "./mis.js";
import type { StagedScene } from "./scene.js";
import { type Path, writeWhere } from "./state.js";
import { LastReceiver, Transport } from "./transport.js";
import { Vertex } from "./vertex.js";

/** A bit of `RAY_TYPES`, for the ray that the path has just followed. */
function rayTypeOf(path: Path): Int {
  const kind = rayKindOf(path);
  return (["camera", "diffuse", "glossy", "transmission", "volume"] as const)
    .map((type) => kind.and(RayKind[type]).ne(0).select(int(RAY_TYPES[type]), 0))
    .reduce((bits, bit) => bits.or(bit));
}

/** To distant lights, all vertices at one depth are alike. */
function skyRay(direction: Vec3, depth: Int, type?: Int): LightRay {
  const receiver = { position: vec3(0), normal: direction, transmits: bool(true), depth, time: undefined };
  return { receiver, direction, type };
}

/** A BSDF sample that leaves the scene. */
export interface EscapingRay {
  direction: Vec3;
  bsdfPdf: Float;
  /** Of the vertex that it comes from, and the bounces before that. */
  depth: Int;
  bounces: Int;
  /** Gives a bit of `RAY_TYPES`. It is asked only if some light cares. */
  typeOf(): Int;
  seesSuns: Bool;
}

/** The radiance of the sky and the suns along it, each times its MIS weight. */
export function weightedSkyRadiance(scene: StagedScene, ray: EscapingRay, tally?: LightTally): Vec3 {
  const { sky, distantLights: suns, features } = scene;
  const { direction, bsdfPdf, depth } = ray;
  const misWeight = (group: LightGroup | undefined, pdf: Float): Float =>
    group === undefined ? float(1) : bsdfMisWeight(scene, bsdfPdf, pdf.mul(candidatesAt(group, depth).toFloat()));
  const { radiance, pdf } = sky.seen(direction);
  const { visibleTo } = features.sky;
  const fromSky = visibleTo === undefined ? radiance : radiance.where(isAmong(ray.typeOf(), visibleTo), 0);
  const toSuns = skyRay(direction, ray.bounces, suns?.restricted === true ? ray.typeOf() : undefined);
  const ofSuns: LightTally | undefined = tally && {
    add: (light, group) => tally.add(light.where(ray.seesSuns, 0), group),
  };
  const fromSuns = suns?.seen(toSuns, (sunPdf) => misWeight(suns, sunPdf), ofSuns).where(ray.seesSuns, 0);
  const weighted = fromSky.mul(misWeight(sky.lights, pdf));
  tally?.add(weighted, features.skyGroup);
  return weighted.add(fromSuns ?? 0);
}

/** The same along the ray that the path has just followed. */
export function skyRadiance(path: Path, tally: LightTally): Vec3 {
  return weightedSkyRadiance(
    path.scene,
    {
      direction: path.intersection().direction,
      bsdfPdf: path.read(Transport).bsdfPdf,
      depth: bounceDepthOf(path),
      bounces: bouncesOf(path).sub(1),
      typeOf: () => rayTypeOf(path),
      seesSuns: ignoresLamps(path).not(),
    },
    tally,
  );
}

/** What the camera sees in this direction, where nothing is in the way. */
export function backdropRadiance(path: Path, direction: Vec3, tally?: LightTally): Vec3 {
  const { backdrop, distantLights: suns } = path.scene;
  let { radiance } = backdrop.seen(direction);
  tally?.add(radiance, path.scene.features.skyGroup);
  if (suns?.seenByCamera === true)
    radiance = radiance.add(suns.seen(skyRay(direction, int(0), int(RAY_TYPES.camera)), () => float(1), tally));
  return vec3(0).where(isBlind(path), radiance);
}

/** Keeps the vertex for `lastReceiver`, unless the path only `passes` it. */
export function rememberReceiver(path: Path, transmits: Bool, passes: Bool): void {
  const { position, normal } = path.read(Vertex);
  if ((path.scene.nearLights ?? path.scene.crossableLights) !== undefined)
    writeWhere(path, passes.not(), LastReceiver, { position, normal, transmits });
}

/** The last vertex, as its light samples saw it. */
function lastReceiver(path: Path, time: Float): Receiver {
  const { motion } = path.scene.features;
  return { ...path.read(LastReceiver), depth: bouncesOf(path).sub(1), time: motion ? time : undefined };
}

/** The radiance of the near lights that the path's ray has passed through, each times its MIS weight. */
export function crossedRadiance(path: Path, tally: LightTally): Vec3 {
  const { scene } = path;
  const lights = scene.crossableLights;
  if (lights === undefined) return vec3(0);
  const { origin, direction, distance, time } = path.intersection();
  const { bsdfPdf } = path.read(Transport);
  const last = lastReceiver(path, time);
  // The ray starts beside that vertex, or beyond a transparent surface. A camera or a delta lobe leaves no receiver.
  const position = last.position.where(bsdfPdf.gt(0), origin);
  const start = origin.sub(position).dot(direction);
  const ray = { receiver: { ...last, position }, direction, type: lights.restricted ? rayTypeOf(path) : undefined };
  const candidates = candidatesAt(lights, bounceDepthOf(path)).toFloat();
  const interior = scene.features.absorbs ? path.read(Interior) : undefined;
  // A camera ray that has passed a transparent surface or a medium's boundary is still one.
  const reach = lights.seenByCamera || !scene.tracksHistory ? distance : isCameraRay(path).select(0, distance);
  const weigh = (along: Float, pdf: Float): Vec3 => {
    const transmittance = interior === undefined ? vec3(1) : transmittanceWithin(interior, along.sub(start));
    const throughMedia = scene.media?.transmittance(
      mediumRayOf(path, { ...path.intersection(), distance: along.sub(start).clamp(0, distance) }),
    );
    // One that is left to light samples counts as a lamp, whose shadow rays go through clear glass.
    const misWeight = pdf
      .eq(Infinity)
      .and(ignoresLamps(path))
      .select(0, bsdfMisWeight(scene, bsdfPdf, pdf));
    return transmittance.mul(throughMedia ?? 1).mul(misWeight);
  };
  return lights.crossed(ray, [start, start.add(reach)], candidates, weigh, tally);
}

/** The density with which light samples at the last vertex found this one. */
function lightPdfAt(path: Path): Float {
  const lights = path.scene.nearLights;
  if (lights === undefined) return float(0);
  const { part, triangle, position, geometricNormal, time } = path.read(Vertex);
  const { light, firstTriangle } = Part.at(part).read("light", "firstTriangle");
  const receiver = lastReceiver(path, time);
  const own = light.add(triangle.sub(firstTriangle).mul(EMITTER_BYTES / Triangle.size));
  return lights
    .pdf(own, receiver, { position, normal: geometricNormal })
    .mul(candidatesAt(lights, bounceDepthOf(path)).toFloat());
}

/** For the emission of the surface that the path has hit. */
export function emissionMisWeight(path: Path, emission: NonNullable<Shader["emission"]>): Float {
  const { bsdfPdf } = path.read(Transport);
  if (emission.unsampled === true) return ignoresLamps(path).select(0, 1);
  // What lights nothing is still seen, directly and in mirrors.
  if (emission.typical === undefined) return bsdfPdf.gt(0).or(ignoresLamps(path)).select(0, 1);
  return computeWhere(bsdfPdf.gt(0), () => bsdfMisWeight(path.scene, bsdfPdf, lightPdfAt(path)), float(1));
}
