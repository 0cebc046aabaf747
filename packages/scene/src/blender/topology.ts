/** The Geometry node's outputs that depend on a mesh's edges, for each vertex. */
import { getOrInsert } from "../cache.js";
import { randomOf } from "./hash.js";

/** Union by rank, in the order of the edges, so that each island has the root that Cycles hashes. */
export function randomPerIsland(count: number, edges: Int32Array): Float32Array {
  const parents = Int32Array.from({ length: count }, (_, i) => i);
  const ranks = new Uint8Array(count);
  const rootOf = (vertex: number): number => {
    while (parents[vertex] !== vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  for (let i = 0; i < edges.length; i += 2) {
    let [kept, joined] = [rootOf(edges[i]), rootOf(edges[i + 1])];
    if (kept === joined) continue;
    if (ranks[kept] < ranks[joined]) [kept, joined] = [joined, kept];
    parents[joined] = kept;
    if (ranks[kept] === ranks[joined]) ranks[kept]++;
  }
  return Float32Array.from(parents, (_, vertex) => randomOf(rootOf(vertex)));
}

/** The angle between the normal and the mean edge, over π, blurred once. Vertices in one place count as one. */
export function pointiness(positions: Float32Array, normals: Float32Array, edges: Int32Array): Float32Array {
  const count = positions.length / 3;
  const places = new Map<string, number>();
  const welded = Int32Array.from({ length: count }, (_, v) =>
    getOrInsert(places, positions.subarray(3 * v, 3 * v + 3).join(), () => v),
  );
  const [normalSums, edgeSums] = [new Float64Array(3 * count), new Float64Array(3 * count)];
  for (let i = 0; i < 3 * count; i++) normalSums[3 * welded[Math.floor(i / 3)] + (i % 3)] += normals[i];

  const pairs = new Map<number, [number, number]>();
  for (let i = 0; i < edges.length; i += 2) {
    const [a, b] = [welded[edges[i]], welded[edges[i + 1]]];
    pairs.set(Math.min(a, b) * count + Math.max(a, b), [a, b]);
  }
  const degrees = new Uint32Array(count);
  for (const [a, b] of pairs.values()) {
    const edge = [0, 1, 2].map((axis) => positions[3 * b + axis] - positions[3 * a + axis]);
    const length = Math.hypot(...edge) || 1;
    for (let axis = 0; axis < 3; axis++) {
      edgeSums[3 * a + axis] += edge[axis] / length;
      edgeSums[3 * b + axis] -= edge[axis] / length;
    }
    degrees[a]++;
    degrees[b]++;
  }
  const raw = Float64Array.from(degrees, (degree, v) => {
    const normal = normalSums.subarray(3 * v, 3 * v + 3);
    const cosine =
      normal.reduce((sum, x, axis) => sum + x * edgeSums[3 * v + axis], 0) / degree / Math.hypot(...normal);
    return Math.acos(Math.min(Math.max(cosine, -1), 1)) / Math.PI || 0;
  });
  const sums = raw.slice();
  for (const [a, b] of pairs.values()) {
    sums[a] += raw[b];
    sums[b] += raw[a];
  }
  return Float32Array.from(welded, (v) => sums[v] / (degrees[v] + 1));
}
