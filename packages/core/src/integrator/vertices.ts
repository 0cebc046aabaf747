/** Turns hits into path vertices, and reads those back for materials and lights. */
import { type Bool, exp, float, type Vec3, vec3 } from "@rayfarm/jit";
import { originOf, rayState, rayWalk } from "../bvh/ray.js";
import { toLocalAt, toWorldAt } from "../geometry/affine.js";
import { Part } from "../geometry/layout.js";
import { type SurfaceHit, sphereSurface, triangleSurface } from "../geometry/surface.js";
import { globals } from "../globals.js";
import type { Receiver } from "../lights/light.js";
import { Sampler } from "../sampler/sampler.js";
import { MaterialPoint } from "../shading/inputs.js";
import type { Shading } from "../shading/shadings.js";
import { pathAt } from "./records.js";
import type { Paths, Stage, Stages } from "./stages.js";

/** What decides the code of `surfaceStage`, which several shadings may share. */
export interface SurfaceNeeds extends Pick<Shading, "format" | "instanced"> {
  /** Absent if no tangents are wanted. */
  tangentUvSet: number | undefined;
}

export function surfaceNeedsOf({ format, instanced, code }: Shading): SurfaceNeeds {
  const usesTangents = code.shader.normal !== undefined || code.shader.usesTangents === true;
  return { format, instanced, tangentUvSet: usesTangents ? code.tangentUvSet : undefined };
}

export function surfaceStage(stages: Stages, name: string, { format, instanced, tangentUvSet }: SurfaceNeeds): Stage {
  return stages.define(name, ({ addresses, vertex }) => {
    const ray = rayState(addresses).read();
    const { direction, part, seed, sample } = ray;
    const { triangle, distance } = rayWalk(addresses).read("triangle", "distance");
    const origin = originOf(addresses);
    const instance = instanced ? ray.hitInstance : globals().get("world");
    const time = stages.plan.motion ? ray.time : undefined;

    let surface: SurfaceHit;
    if (format === undefined) {
      const toLocal = toLocalAt(instance, time);
      const near = toLocal.point(origin).add(toLocal.direction(direction).mul(distance));
      surface = sphereSurface(near, direction, toWorldAt(instance, time));
    } else {
      const placing = instanced
        ? { toWorld: toWorldAt(instance, time), instanced: instance.ne(globals().get("world")) }
        : undefined;
      surface = triangleSurface(format, tangentUvSet ?? 0, { triangle, origin, direction, distance }, placing);
    }

    let throughput = pathAt(addresses).get("throughput");
    if (stages.absorbs) throughput = throughput.mul(pathAt(addresses).get("absorption").mul(distance.neg()).map(exp));

    const { uv, tangent, bitangent, vertexColor, vertexAlpha, ...geometry } = surface;
    vertex.write({ ...geometry, direction, distance, part, instance, triangle, seed, sample, throughput });
    vertex.write({ u0: uv[0].u, v0: uv[0].v, time: time ?? 0 });
    if (format?.uv1 !== undefined) vertex.write({ u1: uv[1].u, v1: uv[1].v });
    if (format?.colors !== undefined) vertex.write({ vertexColor, vertexAlpha });
    if (tangentUvSet !== undefined) vertex.write({ tangent, bitangent });
  });
}

export function materialPointAt(stages: Stages, { vertex }: Paths, { format, code }: Shading): MaterialPoint {
  const { part, u0, v0, u1, v1, vertexColor, vertexAlpha, direction, distance } = vertex.read();
  const first = { u: u0, v: v0 };
  const attributes = {
    uv: [first, format?.uv1 === undefined ? first : { u: u1, v: v1 }] as const,
    ...(format?.colors === undefined ? { vertexColor: vec3(1), vertexAlpha: float(1) } : { vertexColor, vertexAlpha }),
  };
  const record = Part.at(part).get("material");
  return new MaterialPoint(record, code.recordBytes, attributes, direction.mul(distance), stages.surfaces.readTexture);
}

export function receiverAt(stages: Stages, { vertex }: Paths, transmits: Bool): Receiver {
  const { position, normal, time } = vertex.read("position", "normal", "time");
  return { position, normal, transmits, time: stages.plan.motion ? time : undefined };
}

export const samplerAt = ({ vertex }: Paths): Sampler => new Sampler(vertex.get("seed"), vertex.get("sample"));

/** No NaN or infinity reaches a pixel, even summed over a million samples. */
export const usable = (light: Vec3): Vec3 => light.map((channel) => channel.clamp(0, 1e30));
