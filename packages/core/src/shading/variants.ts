import { type Bool, float, type Float, type Int, int, type Vec3, variable, vec3, when } from "@rayfarm/jit";
import { toWorldAt } from "../geometry/affine.js";
import { TrianglePoint } from "../geometry/attributes.js";
import { Part, Vertex } from "../geometry/layout.js";
import { poseTimeOf } from "../geometry/poses.js";
import type { PlacedPart } from "../geometry/world.js";
import type { Shader } from "../materials/material.js";
import { shapeOf } from "../shapes/registry.js";
import type { Place, Shape } from "../shapes/shape.js";
import { unitOr } from "../shapes/surface.js";
import type { Site } from "./geometry.js";
import { MaterialPoint } from "./inputs.js";
import type { MaterialCode } from "./material-table.js";
import { ObjectRecord } from "./object-record.js";

/** A material's code on one kind of shape. Paths are sorted by it. Its number is its index plus 1; 0 is a miss. */
export interface ShaderVariant {
  code: MaterialCode;
  shape: Shape;
  /** Whether any shape that has it is an instance. */
  instanced: boolean;
  /** The bits of `PartFlag` that any of its parts has. */
  flags: number;
}

/** The variants that these parts need, and the number of each part's. */
export function variantsOf(
  parts: readonly PlacedPart[],
  codeOf: (part: PlacedPart) => MaterialCode,
): { variants: ShaderVariant[]; numbers: number[] } {
  const variants: ShaderVariant[] = [];
  const known = new Map<MaterialCode, Map<Shape, number>>();
  const numbers = parts.map((part) => {
    const code = codeOf(part);
    const shape = shapeOf(part.shape);
    const byShape = known.get(code) ?? new Map<Shape, number>();
    const number = byShape.get(shape) ?? variants.push({ code, shape, instanced: false, flags: 0 });
    known.set(code, byShape.set(shape, number));
    variants[number - 1].instanced ||= part.instance !== 0;
    variants[number - 1].flags |= part.flags;
    return number;
  });
  return { variants, numbers };
}

/** Looks materials up at points whose lanes may each have another variant. */
export class SurfaceProbe {
  constructor(
    readonly variants: readonly ShaderVariant[],
    readonly projection: Site["projection"],
  ) {}

  /** A place without a time is taken in mid-shutter. */
  #siteAt(part: Int, shape: Shape, place: Place, sight: Vec3): Site {
    const instance = ObjectRecord.at(Part.at(part).get("object")).get("instance");
    const triangle = "triangle" in place ? place.triangle : int(0);
    const [time, { deforms }] = ["triangle" in place ? place.time : undefined, shape];
    const pose = deforms === true && time !== undefined ? poseTimeOf(instance, time) : undefined;
    const point = "triangle" in place ? new TrianglePoint({ size: Vertex.size }, triangle, place, pose) : undefined;
    const local =
      "onSphere" in place ? place.onSphere : point?.blendVectors(point.vertices.map(({ position }) => position));
    const origin = toWorldAt(instance, time).point(local as Vec3);
    const ray = { origin, direction: unitOr(sight, vec3(0, 0, -1)), distance: float(0), time };
    const { position, normal, geometricNormal, tangent, bitangent, frontFace, uv } = shape.surfaceAt(
      { ...ray, triangle, instance, instanced: true },
      0,
    );
    const surface = { position, normal, geometricNormal, tangent, bitangent, frontFace, uv: uv[0], time, deforms };
    return { isSphere: shape.type === "sphere", projection: this.projection, part, triangle, sight, ...surface };
  }

  #probe<T extends Float | Vec3>(
    parts: Int,
    place: Place,
    sight: Vec3,
    otherwise: T,
    pick: (shader: Shader) => ((point: MaterialPoint) => T) | undefined,
  ): T {
    const result = variable(otherwise);
    const { variant, material } = Part.at(parts).read("variant", "material");
    this.variants.forEach(({ code, shape }, index) => {
      const input = pick(code.shader);
      const attributes = shape.attributesAt(place);
      if (input === undefined || attributes === undefined) return;
      when(variant.eq(index + 1), () => {
        result.set(
          input(
            new MaterialPoint(material, code.wordCount, attributes(), sight, () =>
              this.#siteAt(parts, shape, place, sight),
            ),
          ) as never,
        );
      });
    });
    return result.get();
  }

  /** Whether a ray stops there, for a uniform random number. */
  stops(parts: Int, place: Place, random: Float): Bool {
    return random.lt(this.#probe(parts, place, vec3(0), float(1), ({ opacity }) => opacity));
  }

  /** The radiance of a light's surface, on average over the rays that stop there and those that pass. */
  radiance(parts: Int, place: Place, sight: Vec3, lampsOnly = false): Vec3 {
    return this.#probe(parts, place, sight, vec3(0), ({ emission, opacity, bsdf }) =>
      emission?.typical === undefined || (lampsOnly && bsdf !== undefined)
        ? undefined
        : (point) => emission.radiance(point).mul(opacity?.(point).clamp(0, 1) ?? 1),
    );
  }
}
