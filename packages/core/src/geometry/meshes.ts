/** Copies meshes into the shared memory as `Vertex` and `Triangle` records. */
import { WORD } from "@rayfarm/jit";
import type { Matrix, Mesh, Pose } from "@rayfarm/scene/frame";
import { determinant, invert } from "@rayfarm/scene/math";
import { LinkKind } from "../bvh/layout.js";
import type { Arena } from "../runtime/heap.js";
import { attributeOffsetOf, Triangle, Vertex, vertexFormatOf } from "./layout.js";
import { poseOffsetOf } from "./poses.js";

export interface MeshCopy {
  mesh: Mesh;
  /** Applied to the copy. */
  transform: Matrix;
  /** See `Triangle.part`. */
  partOffset: number;
  opaque: boolean;
}

export const triangleCountOf = (mesh: Mesh): number => mesh.indices.length / 3;
const poseBytesOf = (mesh: Mesh): number => (mesh.motion?.length ?? 0) * Vertex.size;
const strideOf = (mesh: Mesh): number => poseBytesOf(mesh) + vertexFormatOf(mesh).size;
export const vertexBytesOf = (mesh: Mesh): number => (mesh.positions.length / 3) * strideOf(mesh);

/** Gives the address of each copy's first triangle. They lie one after another. */
export function storeMeshes(arena: Arena, copies: readonly MeshCopy[]): number[] {
  let vertices = arena.allocate(copies.reduce((sum, { mesh }) => sum + vertexBytesOf(mesh), 0));
  let triangles = arena.allocate(copies.reduce((sum, { mesh }) => sum + triangleCountOf(mesh) * Triangle.size, 0));
  const { floats, ints } = arena.heap;
  return copies.map((copy) => {
    const first = triangles;
    const size = vertexBytesOf(copy.mesh);
    const words = floats.subarray(vertices / WORD, (vertices + size) / WORD).fill(0);
    const { mesh, transform } = copy;
    const lead = poseBytesOf(mesh);
    mesh.motion?.forEach(({ positions, normals = mesh.normals }, pose) =>
      writePose(
        words.subarray((lead - poseOffsetOf(pose)) / WORD),
        strideOf(mesh) / WORD,
        { positions, normals },
        transform,
      ),
    );
    writeVertices(words.subarray(lead / WORD), copy);
    writeTriangles(ints.subarray(first / WORD), vertices + lead, copy);
    vertices += size;
    triangles += triangleCountOf(copy.mesh) * Triangle.size;
    return first;
  });
}

/** Mirroring turns the winding around, so two vertices swap to keep the outside where it was. */
function writeTriangles(words: Uint32Array, vertices: number, { mesh, transform, partOffset, opaque }: MeshCopy): void {
  const { indices } = mesh;
  const size = strideOf(mesh);
  const second = determinant(transform) < 0 ? 2 : 1;
  const part = partOffset + (opaque ? 0 : LinkKind.cutouts);
  for (let from = 0, to = 0; from < indices.length; from += 3, to += 4) {
    words[to] = vertices + indices[from] * size;
    words[to + 1] = vertices + indices[from + second] * size;
    words[to + 2] = vertices + indices[from + 3 - second] * size;
    words[to + 3] = part;
  }
}

function writePose(words: Float32Array, stride: number, { positions, normals }: Pose, transform: Matrix): void {
  mapVectors(words.subarray(Vertex.offsets.position / WORD), stride, positions, 3, transform, false);
  if (normals !== undefined) {
    const m = invert(transform);
    const transposed = [m[0], m[4], m[8], 0, m[1], m[5], m[9], 0, m[2], m[6], m[10], 0];
    mapVectors(words.subarray(Vertex.offsets.normal / WORD), stride, normals, 3, transposed, true);
  }
}

function writeVertices(words: Float32Array, { mesh, transform }: MeshCopy): void {
  const { tangents, colors, uv0, uv1 } = mesh;
  const format = vertexFormatOf(mesh);
  const stride = strideOf(mesh) / WORD;
  const copy = (source: Float32Array, width: number, component: number, offset: number, factor = 1): void => {
    for (let from = component, to = offset / WORD; from < source.length; from += width, to += stride) {
      words[to] = source[from] * factor;
    }
  };

  writePose(words, stride, mesh, transform);
  if (uv0 !== undefined) [Vertex.offsets.u, Vertex.offsets.v].forEach((offset, i) => copy(uv0, 2, i, offset));
  if (tangents !== undefined && format.tangents !== undefined) {
    const linear = transform.map((value, index) => (index % 4 === 3 ? 0 : value));
    mapVectors(words.subarray(format.tangents / WORD), stride, tangents, 4, linear, true);
    copy(tangents, 4, 3, format.tangents + 3 * WORD, Math.sign(determinant(transform)));
  }
  for (const [source, width, offset] of [
    [colors, 4, format.colors],
    [uv1, 2, format.uv1],
  ] as const) {
    if (source === undefined || offset === undefined) continue;
    for (let i = 0; i < width; i++) copy(source, width, i, offset + i * WORD);
  }
  // One number stands for three, and a missing fourth is 1.
  for (const [name, source] of Object.entries(mesh.attributes ?? {})) {
    const { offset = 0, width = 1 } = attributeOffsetOf(mesh, name) ?? {};
    for (let i = 0; i < (width === 1 ? 3 : width); i++) copy(source, width, i % width, offset + i * WORD);
    if (width < 4) for (let to = offset / WORD + 3; to < words.length; to += stride) words[to] = 1;
  }
}

/** Unit vectors that cannot be made so become zero. */
function mapVectors(
  out: Float32Array,
  stride: number,
  source: Float32Array,
  width: number,
  m: Matrix,
  unit: boolean,
): void {
  const [xx, xy, xz, dx, yx, yy, yz, dy, zx, zy, zz, dz] = m;
  for (let from = 0, to = 0; from < source.length; from += width, to += stride) {
    const a = source[from];
    const b = source[from + 1];
    const c = source[from + 2];
    const x = xx * a + xy * b + xz * c + dx;
    const y = yx * a + yy * b + yz * c + dy;
    const z = zx * a + zy * b + zz * c + dz;
    const scale = unit ? 1 / Math.sqrt(x * x + y * y + z * z) : 1;
    if (!(scale > 0 && scale < Infinity)) continue;
    out[to] = x * scale;
    out[to + 1] = y * scale;
    out[to + 2] = z * scale;
  }
}
