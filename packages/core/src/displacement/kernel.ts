/** The kernel that runs a graph's displacement at vertices. */
import { forRange, type Int, intLanes, LANES, loadInt, Module, struct, vec3, type Vec3, float } from "@rayfarm/jit";
import { toLocalAt, toWorldAt } from "../geometry/affine.js";
import { Part, Triangle, Vertex } from "../geometry/layout.js";
import { closuresOf } from "../nodes/compiler/evaluate.js";
import type { Site } from "../shading/geometry.js";
import { recordWords } from "../shading/inputs.js";
import type { Shape } from "../shapes/shape.js";
import { unitOr } from "../shapes/surface.js";
import type { DisplacementProgram } from "./program.js";

/** `vector` is the vertex's normal, and afterwards its offset. `corner` is the address of one word of a `Triangle`. */
export const Item = struct({ vector: "vec3", corner: "int" });

/** The items from `begin` to `end`, a whole number of lanes. */
export const Displacing = struct({ part: "int", instance: "int", begin: "int", end: "int" });

export const ITEMS_PER_RUN = 4096;

function siteOf(shape: Shape, part: Int, instance: Int, corner: Int, outward: Vec3): Omit<Site, "projection"> {
  const triangle = corner.and(~(Triangle.size - 1));
  const [toWorld, vertex] = [toWorldAt(instance, undefined), Vertex.at(loadInt(corner)).read()];
  const [a, b, c] = Object.values(Triangle.at(triangle).read("a", "b", "c")).map((at) => Vertex.at(at).get("position"));
  const face = unitOr(toWorld.forNormals().direction(b.sub(a).cross(c.sub(a))), vec3(0, 0, 1));
  const position = toWorld.point(vertex.position);
  const hit = { origin: position, direction: face.neg(), distance: float(0), triangle, instance };
  const surface = shape.surfaceAt({ ...hit, instanced: true, time: undefined }, 0);
  const { geometricNormal, tangent, bitangent, frontFace } = surface;
  const normal = unitOr(toWorld.forNormals().direction(outward), face);
  const seen = { position, normal, geometricNormal, tangent, bitangent, frontFace, uv: { u: vertex.u, v: vertex.v } };
  return { isSphere: false, part, triangle, sight: normal.neg(), ...seen };
}

/** As far as a scene's coordinates may reach. */
const FARTHEST = 1e12;

export function displacementModule(program: DisplacementProgram, shape: Shape, projection: Site["projection"]): Module {
  const module = new Module();
  module.define("displace", ["int", "int", "int"], (_thread, job, run) => {
    const { part, instance, begin, end } = Displacing.at(job).read();
    const first = begin.add(run.mul(ITEMS_PER_RUN * Item.size));
    forRange(first, first.add(end.sub(first).min(ITEMS_PER_RUN * Item.size)), LANES * Item.size, (group) => {
      const items = Item.at(intLanes(0, 1, 2, 3).mul(Item.size).add(group));
      const { vector, corner } = items.read();
      const site = { ...siteOf(shape, part.spread(), instance.spread(), corner, vector), projection };
      const words = recordWords(Part.at(site.part).get("material"), program.words.length);
      const color = closuresOf(program.shape, words, site).at(0)?.inputs.color ?? 0;
      const offset = toLocalAt(instance, undefined).direction(vec3(color));
      items.write({ vector: offset.map((along) => along.abs().lt(FARTHEST).select(along, 0)), corner });
    });
  });
  return module;
}
