/** The light that rays find by themselves, with its MIS weights: on surfaces, in the sky, and in lights that they cross. */
import { bool, computeWhere, exp, type Float, float, type Int, int, type Vec3, vec3 } from "@rayfarm/jit";
import { Part, Triangle } from "../geometry/layout.js";
import { EMITTER_BYTES } from "../lights/emitter-kinds.js";
import type { LightRay } from "../lights/groups.js";
import { candidatesAt, type LightGroup, type Receiver } from "../lights/light.js";
import { isAmong, RAY_TYPES } from "../lights/visibility.js";
import type { Shader } from "../materials/material.js";
import { Blind } from "./camera.js";
import { bsdfMisWeight } from "./mis.js";
import type { StagedScene } from "./scene.js";
import type { Path } from "./state.js";
import { Absorption, LastReceiver, Transport } from "./transport.js";
import { Vertex } from "./vertex.js";

/** A bit of `RAY_TYPES`, for the ray that the path has just followed. */
export function rayTypeOf(path: Path): Int {
  return path.depth.eq(0).select(int(RAY_TYPES.camera), RAY_TYPES.diffuse);
}

/** To distant lights, all vertices at one depth are alike. */
function skyRay(direction: Vec3, depth: Int, type?: Int): LightRay {
  const receiver = { position: vec3(0), normal: direction, transmits: bool(true), depth, time: undefined };
  return { receiver, direction, type };
}

/**
 * The radiance of the sky and the suns along a BSDF sample of the vertex at `depth`, each times its MIS weight.
 * `typeOf` is asked only if some light cares.
 */
export function weightedSkyRadiance(
  scene: StagedScene,
  direction: Vec3,
  bsdfPdf: Float,
  depth: Int,
  typeOf = (): Int => int(RAY_TYPES.diffuse),
): Vec3 {
  const { sky, distantLights: suns, features } = scene;
  const misWeight = (group: LightGroup | undefined, pdf: Float): Float =>
    group === undefined ? float(1) : bsdfMisWeight(scene, bsdfPdf, pdf.mul(candidatesAt(group, depth).toFloat()));
  const { radiance, pdf } = sky.seen(direction);
  const { visibleTo } = features.sky;
  const fromSky = visibleTo === undefined ? radiance : radiance.where(isAmong(typeOf(), visibleTo), 0);
  const ray = skyRay(direction, depth, suns?.restricted ? typeOf() : undefined);
  return fromSky.mul(misWeight(sky.lights, pdf)).add(suns?.seen(ray, (sunPdf) => misWeight(suns, sunPdf)) ?? 0);
}

/** What the camera sees in this direction, where nothing is in the way. */
export function backdropRadiance(path: Path, direction: Vec3): Vec3 {
  const { backdrop, distantLights: suns, features } = path.scene;
  let { radiance } = backdrop.seen(direction);
  if (suns?.kinds.some((kind) => kind.seenByCamera))
    radiance = radiance.add(suns.seen(skyRay(direction, int(0), int(RAY_TYPES.camera)), () => float(1)));
  const { projection } = features.camera;
  const hasRim = projection === "equidistant" || projection === "equisolid";
  return hasRim ? vec3(0).where(path.read(Blind).blind, radiance) : radiance;
}

/** The last vertex, as its light samples saw it. */
function lastReceiver(path: Path, time: Float): Receiver {
  const { motion } = path.scene.features;
  return { ...path.read(LastReceiver), depth: path.depth.sub(1), time: motion ? time : undefined };
}

/** The radiance of the near lights that the path's ray has passed through, each times its MIS weight. */
export function crossedRadiance(path: Path): Vec3 {
  const { scene } = path;
  const lights = scene.nearLights;
  if (lights === undefined) return vec3(0);
  const { origin, direction, distance, time } = path.intersection();
  const { bsdfPdf } = path.read(Transport);
  const last = lastReceiver(path, time);
  // The ray starts beside that vertex, or beyond a transparent surface. A camera or a delta lobe leaves no receiver.
  const position = last.position.where(bsdfPdf.gt(0), origin);
  const start = origin.sub(position).dot(direction);
  const ray = { receiver: { ...last, position }, direction, type: lights.restricted ? rayTypeOf(path) : undefined };
  const candidates = candidatesAt(lights, last.depth).toFloat();
  const absorption = scene.absorbs ? path.read(Absorption).absorption : undefined;
  return lights.crossed(ray, [start, start.add(distance)], (along, pdf) => {
    const transmittance = absorption?.mul(start.sub(along)).map(exp) ?? vec3(1);
    return transmittance.mul(bsdfMisWeight(scene, bsdfPdf, pdf.mul(candidates)));
  });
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
    .mul(candidatesAt(lights, path.depth.sub(1)).toFloat());
}

/** For the emission of the surface that the path has hit. */
export function emissionMisWeight(path: Path, emission: NonNullable<Shader["emission"]>): Float {
  const { bsdfPdf } = path.read(Transport);
  // What lights nothing is still seen, directly and in mirrors.
  if (emission.typical === undefined) return bsdfPdf.gt(0).select(0, 1);
  return computeWhere(bsdfPdf.gt(0), () => bsdfMisWeight(path.scene, bsdfPdf, lightPdfAt(path)), float(1));
}
