import { type Bool, float, type Float, type Int, type Vec3, variable, vec3, when } from "@rayfarm/jit";
import { type Attributes, sphereAttributes, TrianglePoint, type Uv } from "../geometry/attributes.js";
import { Part, type VertexFormat, vertexFormatOf } from "../geometry/layout.js";
import type { PlacedPart } from "../geometry/world.js";
import type { Shader } from "../materials/material.js";
import type { TextureReader } from "../textures/texture.js";
import { MaterialPoint } from "./inputs.js";
import type { MaterialCode } from "./material-table.js";

/** A material's code on one kind of shape. Paths are sorted by it. Its number is its index plus 1; 0 is a miss. */
export interface Shading {
  code: MaterialCode;
  /** Absent for spheres. */
  format: VertexFormat | undefined;
  /** Whether any shape that has it is an instance. */
  instanced: boolean;
}

/** The shadings that these parts need, and the number of each part's. */
export function shadingsOf(
  parts: readonly PlacedPart[],
  codeOf: (part: PlacedPart) => MaterialCode,
): { shadings: Shading[]; numbers: number[] } {
  const shadings: Shading[] = [];
  const known = new Map<MaterialCode, Map<string, number>>();
  const numbers = parts.map((part) => {
    const code = codeOf(part);
    const format = part.shape.type === "mesh" ? vertexFormatOf(part.shape) : undefined;
    const key = `${format?.size} ${format?.tangents} ${format?.colors}`;
    const byFormat = known.get(code) ?? new Map<string, number>();
    const number = byFormat.get(key) ?? shadings.push({ code, format, instanced: false });
    known.set(code, byFormat.set(key, number));
    shadings[number - 1].instanced ||= part.instance !== 0;
    return number;
  });
  return { shadings, numbers };
}

/** A point of a triangle, or of a sphere in its own space. */
export type Place = (Uv & { triangle: Int }) | { onSphere: Vec3 };

/** Looks materials up at points whose lanes may each have another shading. */
export class SurfaceProbe {
  constructor(
    readonly shadings: readonly Shading[],
    readonly readTexture: TextureReader,
  ) {}

  #probe<T extends Float | Vec3>(
    parts: Int,
    place: Place,
    sight: Vec3,
    otherwise: T,
    pick: (shader: Shader) => ((point: MaterialPoint) => T) | undefined,
  ): T {
    const result = variable(otherwise);
    const { shading, material } = Part.at(parts).read("shading", "material");
    this.shadings.forEach(({ code, format }, index) => {
      const input = pick(code.shader);
      if (input === undefined || "onSphere" in place !== (format === undefined)) return;
      const attributes = (): Attributes =>
        "onSphere" in place
          ? sphereAttributes(place.onSphere)
          : new TrianglePoint(format as VertexFormat, place.triangle, place).attributes();
      when(shading.eq(index + 1), () => {
        result.set(
          input(new MaterialPoint(material, code.recordBytes, attributes(), sight, this.readTexture)) as never,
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
  glow(parts: Int, place: Place, sight: Vec3, lampsOnly = false): Vec3 {
    return this.#probe(parts, place, sight, vec3(0), ({ emission, opacity, bsdf }) =>
      emission?.typical === undefined || (lampsOnly && bsdf !== undefined)
        ? undefined
        : (point) => emission.radiance(point).mul(opacity?.(point).clamp(0, 1) ?? 1),
    );
  }
}
