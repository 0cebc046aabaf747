/** A path's vertex on a surface: its geometry, its material's view of it, and the rays that leave it. */
import { type Bool, type Float, float, int, type IntLike, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import type { Bsdf } from "../bsdf/bsdf.js";
import { FAR } from "../bvh/ray.js";
import { Part } from "../geometry/layout.js";
import { PartFlag } from "../geometry/part-flags.js";
import type { ScatteringPoint } from "../materials/material.js";
import { Sampler } from "../sampler/sampler.js";
import type { Site } from "../shading/geometry.js";
import { MaterialPoint } from "../shading/inputs.js";
import type { ShaderVariant } from "../shading/variants.js";
import type { Shape } from "../shapes/shape.js";
import { leave } from "../shapes/surface.js";
import { rayHistoryOf } from "./history.js";
import { Interior, transmittanceWithin } from "./interior.js";
import {
  type Intersection,
  type NewValues,
  type Path,
  type Ray,
  type SampleId,
  type Steps,
  vertexState,
} from "./state.js";
import { Transport } from "./transport.js";

/** A `SurfaceHit`, the `Intersection` that led to it, and the throughput with which the path arrives. */
export const Vertex = vertexState({
  position: "vec3",
  geometricNormal: "vec3",
  normal: "vec3",
  frontFace: "bool",
  uncertainty: "float",
  /** Whether rays that bounce here start on the surface itself: see `RenderSettings.coincidentShadows`. */
  startsOnSurface: "bool",
  bulge: "vec3",
  direction: "vec3",
  distance: "float",
  part: "int",
  instance: "int",
  triangle: "int",
  seed: "int",
  sample: "int",
  time: "float",
  throughput: "vec3",
  u0: "float",
  v0: "float",
  u1: "float",
  v1: "float",
  tangent: "vec3",
  bitangent: "vec3",
  vertexColor: "vec3",
  vertexAlpha: "float",
  strandRandom: "float",
  /** Whether it ends a walk beneath the surface, and so is the second vertex of its depth. */
  hasEmerged: "bool",
});

/** Variants that differ only in their materials share this step. */
export function findVertexOf(steps: Steps, { shape, instanced, code }: ShaderVariant): void {
  const usesTangents = code.shader.normal !== undefined || code.shader.usesTangents === true;
  steps.run(findVertex, shape, instanced, usesTangents ? code.tangentUvSet : undefined);
}

/** `tangentUvSet` is absent if no tangents are wanted. */
function findVertex(path: Path, shape: Shape, instanced: boolean, tangentUvSet: number | undefined): void {
  const { scene } = path;
  const { origin, ...hit } = path.intersection();
  const time = scene.features.motion ? hit.time : undefined;
  const surface = shape.surfaceAt({ ...hit, origin, time, instanced }, tangentUvSet ?? 0);

  let { throughput } = path.read(Transport);
  if (scene.features.absorbs) throughput = throughput.mul(transmittanceWithin(path.read(Interior), hit.distance));

  const { uv, tangent, bitangent, vertexColor, vertexAlpha, strandRandom, ...geometry } = surface;
  path.write(Vertex, { ...hit, ...geometry, throughput, u0: uv[0].u, v0: uv[0].v });
  if (scene.hasParts(PartFlag.subsurface)) path.write(Vertex, { hasEmerged: false });
  if (scene.features.coincidentShadows) {
    // In a plane along an axis a ray would start exactly on the other face, and the sign of a zero would let light through.
    const isOblique = geometry.geometricNormal
      .abs()
      .maxComponent()
      .lt(1 - 1e-6);
    path.write(Vertex, { startsOnSurface: isOblique.and(shape.type === "mesh") });
  }
  if (shape.hasSecondUv) path.write(Vertex, { u1: uv[1].u, v1: uv[1].v });
  if (shape.hasColors) path.write(Vertex, { vertexColor, vertexAlpha });
  if (strandRandom !== undefined) path.write(Vertex, { strandRandom });
  if (tangentUvSet !== undefined) path.write(Vertex, { tangent, bitangent });
}

export function markEmerged(path: Path): void {
  path.write(Vertex, { hasEmerged: true });
}

export function materialPointAt(path: Path, { shape, code }: ShaderVariant, ray = rayHistoryOf(path)): MaterialPoint {
  const { part, u0, v0, u1, v1, vertexColor, vertexAlpha, direction, distance } = path.read(Vertex);
  const first = { u: u0, v: v0 };
  const attributes = {
    uv: [first, shape.hasSecondUv ? { u: u1, v: v1 } : first] as const,
    ...(shape.hasColors ? { vertexColor, vertexAlpha } : { vertexColor: vec3(1), vertexAlpha: float(1) }),
    strandRandom: shape.type === "curves" ? path.read(Vertex).strandRandom : undefined,
  };
  const record = Part.at(part).get("material");
  const sight = direction.mul(distance);
  const site = (): Site => {
    const { triangle, position, normal, geometricNormal, tangent, bitangent, frontFace, time } = path.read(Vertex);
    const { camera, motion } = path.scene.features;
    const surface = { position, normal, geometricNormal, tangent, bitangent, frontFace, uv: first };
    const scene = { projection: camera.projection, time: motion ? time : undefined, deforms: shape.deforms };
    return { isSphere: shape.type !== "mesh", curves: shape.form, part, triangle, sight, ray, ...surface, ...scene };
  };
  return Object.assign(new MaterialPoint(record, code.wordCount, attributes, sight, site), { ray });
}

/** A tilted normal may face away from the viewer, which would leave a black rim. It is turned back to this cosine. */
const LEAST_COSINE = 0.01;

/** The frame whose +z is the shading normal, and the mesh's tangent space as it is before any normal map. */
export function shadingFrameAt(
  path: Path,
  point: MaterialPoint,
  { code }: ShaderVariant,
): { frame: Basis; tangentSpace: Basis } {
  const { normal, geometricNormal, tangent, bitangent, direction } = path.read(Vertex);
  const tangentSpace = new Basis(tangent, bitangent, normal);
  const mapped = code.shader.normal && tangentSpace.toWorld(code.shader.normal(point));
  const tilted = mapped?.normalize().where(mapped.lengthSquared().gt(1e-12), normal) ?? normal;
  const shortfall = tilted.dot(direction).add(LEAST_COSINE).max(0);
  // A tilted normal may also reflect a ray into the surface, which meets it again from behind that normal. Turned back
  // so little, a mirror would hold it there until the bounces ran out; the true surface sends it away.
  const facing = geometricNormal.where(shortfall.gt(0).and(path.depth.gt(0)), tilted.sub(direction.mul(shortfall)));
  return { frame: Basis.around(facing.normalize()), tangentSpace };
}

/** A vertex's BSDF, with the maps between its shading frame and the world. */
export interface LocalBsdf {
  bsdf: Bsdf;
  frame: Basis;
  toLocal: (direction: Vec3) => Vec3;
  /** For a sampled direction, which it keeps on the side of the surface that the BSDF meant. */
  toWorld: (wi: Vec3) => Vec3;
}

/** For a variant whose shader has a BSDF. `surroundings` is what the path knows beyond the vertex's geometry. */
export function bsdfAt(path: Path, variant: ShaderVariant, surroundings: Partial<ScatteringPoint>): LocalBsdf {
  const { shader } = variant.code;
  const point = materialPointAt(path, variant);
  const { frame, tangentSpace } = shadingFrameAt(path, point, variant);
  const { frontFace, direction } = path.read(Vertex);
  const fromTangentSpace = (vector: Vec3): Vec3 => frame.toLocal(tangentSpace.toWorld(vector));
  const toShadingFrame = (vector: Vec3): Vec3 => frame.toLocal(vector);
  const wo = toShadingFrame(direction.neg());
  const bsdf = shader.bsdf?.(Object.assign(point, { wo, frontFace, fromTangentSpace, toShadingFrame }, surroundings));
  return {
    bsdf: bsdf as Bsdf,
    frame,
    toLocal: toShadingFrame,
    toWorld(wi) {
      const onward = frame.toWorld(wi);
      if (shader.normal === undefined) return onward;
      // A normal map can send a ray to the wrong side of the surface. Ended, it would leave black rims; left to hit
      // the surface again, it would make a flat one light itself. So it is mirrored back.
      const height = onward.dot(tangentSpace.z);
      return onward.sub(tangentSpace.z.mul(height.lt(0).xor(wi.z.lt(0)).select(height.add(height), 0)));
    },
  };
}

type Numbers = ReturnType<Sampler["numbers"]>;

/** A vertex takes a group of numbers for the BSDF and one for each group of lights; a medium takes two of each more. */
const groupsToVertex = ({ scene }: Path): number =>
  (scene.lightGroups.length + 1) * (scene.media === undefined ? 1 : 3);

function numbersOf(path: Path, { seed, sample }: Omit<SampleId, "time">, use: IntLike): Numbers {
  const { scene, depth } = path;
  const perDepth = groupsToVertex(path) + (scene.hasParts(PartFlag.subsurface) ? scene.lightGroups.length + 1 : 0);
  return new Sampler(seed, sample).numbers(depth.mul(perDepth).add(int(use).add(1)));
}

/** Four random numbers of this vertex: `use` is 0 for its BSDF sample, and a light group's index plus 1 for that. */
export function randomNumbers(path: Path, use: number): Numbers {
  const vertex = path.read(Vertex);
  const mayEmerge = path.scene.hasParts(PartFlag.subsurface);
  return numbersOf(path, vertex, mayEmerge ? vertex.hasEmerged.select(int(use + groupsToVertex(path)), use) : use);
}

/** The same for the media on the way to it: 0 for the distance, 1 for the phase function, then two for each light group. */
export const mediumNumbers = (path: Path, use: number): Numbers =>
  numbersOf(path, path.intersection(), path.scene.lightGroups.length + 1 + use);

/** A vertex that lies on no surface, for rays to leave from. */
export function vertexInSpace(
  { direction, seed, sample, time }: Intersection,
  position: Vec3,
): NewValues<typeof Vertex.fields> {
  const nothing = { part: 0, instance: 0, triangle: 0, uncertainty: 0, bulge: 0, frontFace: true };
  return { ...nothing, position, normal: direction, geometricNormal: direction, direction, seed, sample, time };
}

export interface Heading {
  direction: Vec3;
  transmitted: Bool;
  /** Absent: to infinity. */
  distance?: Float;
  /** Whether the ray must end at the point at `distance` from the vertex, though it starts beside the vertex. */
  aimed?: boolean;
  /** Whether it only passes the surface. Absent: it bounces there. */
  passes?: Bool;
}

export function spawnRay(path: Path, heading: Heading, kind: IntLike): Ray {
  const vertex = path.read(Vertex);
  const isExact = vertex.startsOnSurface.and(path.scene.features.coincidentShadows).and(heading.passes?.not() ?? true);
  const uncertainty = isExact.select(0, vertex.uncertainty);
  const { origin, clear } = leave({ ...vertex, uncertainty }, heading.direction, heading.transmitted);
  let { direction, distance = float(FAR) } = heading;
  if (heading.aimed === true) {
    direction = direction.mul(distance).sub(origin.sub(vertex.position));
    distance = distance.gt(0).select(1, 0);
  }
  const from = { instance: clear.select(vertex.instance, 0), triangle: clear.select(vertex.triangle, 0) };
  return { origin, direction, distance, kind, from, seed: vertex.seed, sample: vertex.sample, time: vertex.time };
}
