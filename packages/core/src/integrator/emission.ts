/** The MIS weights of light that BSDF samples find: on emitting surfaces, and in the sky. */
import { computeWhere, type Float, float, type Int, type Vec3 } from "@rayfarm/jit";
import { Part, Triangle } from "../geometry/layout.js";
import { EMITTER_BYTES } from "../lights/emitter-kinds.js";
import { candidatesAt, type LightGroup } from "../lights/light.js";
import type { Shader } from "../materials/material.js";
import { bsdfMisWeight } from "./mis.js";
import type { StagedScene } from "./scene.js";
import type { Path } from "./state.js";
import { LastReceiver, Transport } from "./transport.js";
import { Vertex } from "./vertex.js";

/** The radiance of the sky and the suns along a BSDF sample of the vertex at `depth`, each times its MIS weight. */
export function weightedSkyRadiance(scene: StagedScene, direction: Vec3, bsdfPdf: Float, depth: Int): Vec3 {
  const { sky, distantLights: suns } = scene;
  const misWeight = (group: LightGroup | undefined, pdf: Float): Float =>
    group === undefined ? float(1) : bsdfMisWeight(scene, bsdfPdf, pdf.mul(candidatesAt(group, depth).toFloat()));
  const { radiance, pdf } = sky.seen(direction);
  return radiance.mul(misWeight(sky.lights, pdf)).add(suns?.seen(direction, (sunPdf) => misWeight(suns, sunPdf)) ?? 0);
}

/** The density with which light samples at the last vertex found this one. */
function lightPdfAt(path: Path): Float {
  const { nearLights: lights, features } = path.scene;
  if (lights === undefined) return float(0);
  const { part, triangle, position, geometricNormal, time } = path.read(Vertex);
  const { light, firstTriangle } = Part.at(part).read("light", "firstTriangle");
  const receiver = { ...path.read(LastReceiver), time: features.motion ? time : undefined };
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
