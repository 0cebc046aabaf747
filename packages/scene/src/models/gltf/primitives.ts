import type { Mesh } from "../../frame.js";
import { checkLimit, LIMITS } from "../../limits.js";
import { getOrInsert } from "../../cache.js";
import { cleanMesh, countingIndices, largestIndex } from "../mesh.js";
import { SIZES, type Accessors } from "./accessors.js";
import type { GltfFile } from "./file.js";
import type { GltfAccessor, GltfPrimitive } from "./schema.js";

const [TRIANGLES, STRIP] = [4, 5];

/** Points and lines have no surface, and the specification says to skip a primitive without positions. */
export const hasSurface = ({ mode, attributes }: GltfPrimitive): boolean =>
  mode >= TRIANGLES && attributes.POSITION !== undefined;

/** From the JSON alone, so that too many are refused before any is decoded. */
export function checkTriangleCount(file: GltfFile, primitives: GltfPrimitive[]): void {
  const counts = new Map<string, number>();
  for (const { mode, indices, attributes } of primitives) {
    const { count } = file.get("accessors", indices ?? attributes.POSITION);
    counts.set(`${mode} ${indices} ${attributes.POSITION}`, mode === TRIANGLES ? Math.floor(count / 3) : count);
  }
  checkLimit(
    file.label,
    [...counts.values()].reduce((sum, count) => sum + count, 0),
    "triangles",
    LIMITS.triangles,
  );
}

/** Turns primitives into meshes. Those with the same contents become one `Mesh`. */
export class Primitives {
  private readonly arrayIds = new Map<object, number>();
  private readonly meshes = new Map<string, Mesh>();

  constructor(
    private readonly file: GltfFile,
    private readonly accessors: Accessors,
  ) {}

  /** One of a primitive's or a morph target's attributes, which must cover all `vertexCount` vertices. */
  attribute(
    attributes: Record<string, number | undefined>,
    semantic: string,
    vertexCount: number,
    ...types: GltfAccessor["type"][]
  ): Float32Array | undefined {
    const index = attributes[semantic];
    if (index === undefined) return undefined;
    const values = this.accessors.floats(index, semantic, ...types);
    const count = values.length / SIZES[this.file.json.accessors[index].type];
    if (count === vertexCount) return values;
    throw this.file.damaged(`accessors[${index}] has ${count} ${semantic} items for ${vertexCount} vertices.`);
  }

  mesh({ attributes, indices, mode }: GltfPrimitive, secondUvSet?: number): Mesh {
    const positions = this.accessors.floats(attributes.POSITION, "POSITION", "VEC3");
    const count = Math.floor(positions.length / 3);
    const normals = this.attribute(attributes, "NORMAL", count, "VEC3");
    const arrays = {
      positions,
      normals,
      tangents: normals && this.attribute(attributes, "TANGENT", count, "VEC4"),
      uv0: this.attribute(attributes, "TEXCOORD_0", count, "VEC2"),
      uv1: secondUvSet === undefined ? undefined : this.attribute(attributes, `TEXCOORD_${secondUvSet}`, count, "VEC2"),
      colors: this.attribute(attributes, "COLOR_0", count, "VEC3", "VEC4"),
      indices: indices === undefined ? undefined : this.accessors.indices(indices),
    };
    const ids = Object.values(arrays).map(
      (array) => array && getOrInsert(this.arrayIds, array, () => this.arrayIds.size),
    );
    return getOrInsert(this.meshes, `${mode} ${ids.join()}`, () => {
      const order = arrays.indices ?? countingIndices(count);
      const largest = largestIndex(order);
      if (largest >= count) throw this.file.damaged(`accessors[${indices}] uses vertex ${largest}, of only ${count}.`);
      const colors = arrays.colors?.length === 3 * count ? withAlpha(arrays.colors) : arrays.colors;
      const mesh = { ...arrays, type: "mesh", colors, indices: toTriangles(order, mode) } as const;
      return cleanMesh(mesh, (problem) => this.file.warn(problem));
    });
  }
}

function toTriangles(order: Uint32Array, mode: number): Uint32Array {
  if (mode === TRIANGLES) return order.subarray(0, order.length - (order.length % 3));
  const triangles = new Uint32Array(3 * Math.max(order.length - 2, 0));
  for (let i = 0; 3 * i < triangles.length; i++) {
    const swap = mode === STRIP ? i % 2 : 0;
    triangles[3 * i] = order[mode === STRIP ? i : 0];
    triangles[3 * i + 1] = order[i + 1 + swap];
    triangles[3 * i + 2] = order[i + 2 - swap];
  }
  return triangles;
}

function withAlpha(rgb: Float32Array): Float32Array {
  const rgba = new Float32Array((rgb.length / 3) * 4).fill(1);
  for (let i = 0; i < rgb.length; i++) rgba[i + Math.floor(i / 3)] = rgb[i];
  return rgba;
}
