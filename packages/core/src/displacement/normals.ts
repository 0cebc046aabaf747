/** Normals of an object's meshes, across the seams that part its vertices. */
import { acos } from "@rayfarm/scene/math";

/** For each mesh, the number of each vertex's group. */
export interface Groups {
  count: number;
  ofMeshes: Uint32Array[];
}

/** Groups the vertices that have equal vectors and, if given, are in one group `within`. */
export function weld(vectors: readonly Float32Array[], within?: readonly Uint32Array[]): Groups {
  const total = vectors.reduce((sum, { length }) => sum + length / 3, 0);
  const shift = Math.clz32(total) - 1;
  const table = new Uint32Array(2 ** (32 - shift));
  const keys = new Int32Array(4 * total);
  const floats = new Float32Array(keys.buffer);
  let count = 0;
  const ofMeshes = vectors.map((values, mesh) => {
    const groups = new Uint32Array(values.length / 3);
    for (let vertex = 0; vertex < groups.length; vertex++) {
      const key = 4 * count;
      let hash = (keys[key + 3] = within === undefined ? 0 : within[mesh][vertex]);
      for (let i = 0; i < 3; i++) {
        // Adding 0 turns −0 into 0.
        floats[key + i] = values[3 * vertex + i] + 0;
        hash = Math.imul(hash ^ (hash >>> 15) ^ keys[key + i], 0x9e3779b1);
      }
      let slot = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> shift;
      for (; table[slot] !== 0; slot = (slot + 1) & (table.length - 1)) {
        const other = 4 * (table[slot] - 1);
        const same = keys[other] === keys[key] && keys[other + 1] === keys[key + 1];
        if (same && keys[other + 2] === keys[key + 2] && keys[other + 3] === keys[key + 3]) break;
      }
      if (table[slot] === 0) table[slot] = ++count;
      groups[vertex] = table[slot] - 1;
    }
    return groups;
  });
  return { count, ofMeshes };
}

/** Adds each triangle's unit normal to the sums of its corners' groups, times the corner's angle if `byAngle`. */
export function addFaceNormals(
  sums: Float32Array,
  groups: Uint32Array,
  { positions: p, indices }: { positions: Float32Array; indices: Uint32Array },
  byAngle: boolean,
): void {
  for (let i = 0; i < indices.length; i += 3) {
    const a = 3 * indices[i];
    const b = 3 * indices[i + 1];
    const c = 3 * indices[i + 2];
    const ux = p[b] - p[a];
    const uy = p[b + 1] - p[a + 1];
    const uz = p[b + 2] - p[a + 2];
    const vx = p[c] - p[a];
    const vy = p[c + 1] - p[a + 1];
    const vz = p[c + 2] - p[a + 2];
    const x = uy * vz - uz * vy;
    const y = uz * vx - ux * vz;
    const z = ux * vy - uy * vx;
    const area = Math.sqrt(x * x + y * y + z * z);
    if (!(area > 0)) continue;
    const along = ux * vx + uy * vy + uz * vz;
    const first = byAngle ? angleOf(along, area) : 1;
    const second = byAngle ? angleOf(ux * ux + uy * uy + uz * uz - along, area) : 1;
    for (let corner = 0; corner < 3; corner++) {
      const weight = (!byAngle || corner === 0 ? first : corner === 1 ? second : Math.PI - first - second) / area;
      const at = 3 * groups[indices[i + corner]];
      sums[at] += x * weight;
      sums[at + 1] += y * weight;
      sums[at + 2] += z * weight;
    }
  }
}

/** Between two edges, from their dot product and the length of their cross product. */
const angleOf = (dot: number, cross: number): number => acos(dot / Math.sqrt(dot * dot + cross * cross));

/** Adds a vector of each vertex to the sum of its group. */
export function addByGroup(sums: Float32Array, groups: Uint32Array, vectors: Float32Array): void {
  for (let vertex = 0; vertex < groups.length; vertex++) {
    for (let i = 0; i < 3; i++) sums[3 * groups[vertex] + i] += vectors[3 * vertex + i];
  }
}

/** The vector of each vertex's group, plus the vertex's own `base`. */
export function spreadByGroup(vectors: Float32Array, groups: Uint32Array, base?: Float32Array): Float32Array {
  const result = base?.slice() ?? new Float32Array(3 * groups.length);
  for (let vertex = 0; vertex < groups.length; vertex++) {
    for (let i = 0; i < 3; i++) result[3 * vertex + i] += vectors[3 * groups[vertex] + i];
  }
  return result;
}
