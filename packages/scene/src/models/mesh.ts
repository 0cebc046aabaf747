import type { Mesh } from "../frame.js";
import { LIMITS } from "../limits.js";

const isUsable = (value: number): boolean => Math.abs(value) <= LIMITS.magnitude;

function allUsable(values: Float32Array): boolean {
  for (let i = 0; i < values.length; i++) if (!(Math.abs(values[i]) <= LIMITS.magnitude)) return false;
  return true;
}

/** The same array, or a copy with zeros in place of what is not finite. */
export function finite(values: Float32Array): Float32Array {
  return allUsable(values) ? values : values.map((value) => (isUsable(value) ? value : 0));
}

/** Keeps `Frame`'s promise of finite numbers. Triangles with a corner that is nowhere are left out. */
export function cleanMesh(mesh: Mesh, warn: (problem: string) => void): Mesh {
  const clean = { ...mesh, positions: finite(mesh.positions) };
  for (const key of ["normals", "tangents", "uv0", "uv1", "colors"] as const) {
    const values = mesh[key];
    if (values) clean[key] = finite(values);
  }
  clean.colors = clean.colors?.map((value) => Math.min(Math.max(value, 0), 1));
  if (clean.positions === mesh.positions) return clean;

  warn("triangles whose corners are NaN or infinite are left out.");
  const { positions, indices } = mesh;
  const isPlaced = (vertex: number): boolean =>
    isUsable(positions[3 * vertex]) && isUsable(positions[3 * vertex + 1]) && isUsable(positions[3 * vertex + 2]);
  const kept = keepTriangles(indices, (a, b, c) => isPlaced(a) && isPlaced(b) && isPlaced(c));
  // Stray vertices join a real one, so that they do not stretch the mesh's bounds.
  for (let vertex = 0; kept.length > 0 && vertex < positions.length / 3; vertex++) {
    if (!isPlaced(vertex)) clean.positions.copyWithin(3 * vertex, 3 * kept[0], 3 * kept[0] + 3);
  }
  return { ...clean, indices: kept };
}

/** The indices of the triangles whose vertices pass the test. */
export function keepTriangles(indices: Uint32Array, isKept: (a: number, b: number, c: number) => boolean): Uint32Array {
  const kept = new Uint32Array(indices.length);
  let count = 0;
  for (let i = 0; i < indices.length; i += 3) {
    if (!isKept(indices[i], indices[i + 1], indices[i + 2])) continue;
    for (let corner = i; corner < i + 3; corner++) kept[count++] = indices[corner];
  }
  return kept.subarray(0, count);
}

/** The largest of the indices, or -1 if there are none. */
export function largestIndex(indices: Uint32Array): number {
  let largest = -1;
  for (let i = 0; i < indices.length; i++) if (indices[i] > largest) largest = indices[i];
  return largest;
}

/** 0, 1, 2 and so on: the indices of a mesh whose triangles share no vertices. */
export function countingIndices(count: number): Uint32Array {
  const indices = new Uint32Array(count);
  for (let i = 0; i < count; i++) indices[i] = i;
  return indices;
}

/** The items of `size` numbers that `indices` pick from `values`. An index of -1 picks zeros. */
export function gather(values: ArrayLike<number>, size: number, indices: Uint32Array | Int32Array): Float32Array {
  const result = new Float32Array(indices.length * size);
  for (let i = 0; i < indices.length; i++) {
    if (indices[i] < 0) continue;
    for (let k = 0; k < size; k++) result[i * size + k] = values[indices[i] * size + k];
  }
  return result;
}
