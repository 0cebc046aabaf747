import { ROW, struct } from "@rayfarm/jit";
import type { Mesh } from "@rayfarm/scene/frame";

/** A zero normal means flat shading. The rows of `VertexFormat` follow. */
export const Vertex = struct({ position: "vec3", u: "float", normal: "vec3", v: "float" });

/** Any of those rows. */
export const VertexRow = struct({ xyz: "vec3", w: "float" });

export const OPTIONAL_ATTRIBUTES = ["tangents", "colors", "uv1"] as const;

/**
 * The size of a mesh's vertices, and the offset of each further attribute that it has. If it `deforms`, a `Vertex` for
 * each of its poses lies before each, which `size` does not count.
 */
export type VertexFormat = { size: number; deforms?: true } & Partial<
  Record<(typeof OPTIONAL_ATTRIBUTES)[number], number>
>;

export function vertexFormatOf(mesh: Mesh): VertexFormat {
  const format: VertexFormat = { size: Vertex.size };
  if (mesh.motion !== undefined) format.deforms = true;
  for (const name of OPTIONAL_ATTRIBUTES) {
    if (mesh[name] === undefined) continue;
    format[name] = format.size;
    format.size += ROW;
  }
  format.size += Object.keys(mesh.attributes ?? {}).length * ROW;
  return format;
}

/** The named attributes come last in a vertex, a row each. The name "" means `colors`. */
export function attributeOffsetOf(mesh: Mesh, name: string): { offset: number; width: number } | undefined {
  const { attributes = {}, positions } = mesh;
  const [{ size, colors }, names] = [vertexFormatOf(mesh), Object.keys(attributes)];
  if (!names.includes(name)) return name === "" && colors !== undefined ? { offset: colors, width: 4 } : undefined;
  return {
    offset: size - (names.length - names.indexOf(name)) * ROW,
    width: (3 * attributes[name].length) / positions.length,
  };
}

/**
 * Three vertices' addresses. `part` is the offset of its `Part` from the first of its instance, plus
 * `LinkKind.cutouts` if it is not wholly opaque.
 */
export const Triangle = struct({ a: "int", b: "int", c: "int", part: "int" });

/** One shape of one instance. The first in the table stands for a miss. */
export const Part = struct({
  /** The number of its `ShaderVariant`. */
  variant: "int",
  material: "int",
  objectId: "int",
  /** The address of its light. For a mesh, that of its first triangle's, whose address is `firstTriangle`. */
  light: "int",
  firstTriangle: "int",
  /** Bits of `PartFlag`. */
  flags: "int",
  /** The address of its `Solid` or its `Medium`, or 0. */
  interior: "int",
  /** The address of its `ObjectRecord`, or 0. */
  object: "int",
});
export const PART_OFFSET = ~(Part.size - 1);

/** An affine map, by rows. */
export const AffineRows = struct({ x: "vec3", dx: "float", y: "vec3", dy: "float", z: "vec3", dz: "float" });

/** Its maps to its own space and to the world's follow. */
export const Instance = struct({
  /** 0 for a sphere. */
  root: "int",
  visibleTo: "int",
  /** The offset of its first `Part` in the table. */
  firstPart: "int",
  /** The address of its first `CurveTable`, or 0 if it is not made of curves. */
  curves: "int",
  /** For motion blur: the address of its maps to the world, and how many intervals they span. */
  keys: "int",
  intervals: "float",
  /** For a mesh that deforms: the address of a root for each interval between its poses, and their number. Else 0. */
  poseRoots: "int",
  poseIntervals: "float",
});

export const TO_LOCAL = Instance.size;
export const TO_WORLD = TO_LOCAL + AffineRows.size;
export const INSTANCE_BYTES = TO_WORLD + AffineRows.size;
