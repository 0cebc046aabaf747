import type { Matrix, Mesh } from "../../frame.js";
import { finite } from "../mesh.js";

/** What one morph target adds to each vertex, three numbers each. */
export interface MorphTarget {
  positions?: Float32Array;
  normals?: Float32Array;
  tangents?: Float32Array;
}

/** Four joints and their weights for each vertex. A mesh may have several such sets. */
export interface Influences {
  joints: Float32Array;
  weights: Float32Array;
}

export function morph(mesh: Mesh, targets: readonly MorphTarget[], weights: readonly number[]): Mesh {
  const result = { ...mesh };
  for (const [key, size] of [
    ["positions", 3],
    ["normals", 3],
    ["tangents", 4],
  ] as const) {
    const base = mesh[key];
    if (!base || !targets.some((target, i) => target[key] && weights[i])) continue;
    const values = base.slice();
    targets.forEach(({ [key]: deltas }, target) => {
      const weight = weights[target];
      if (!deltas || !weight) return;
      for (let from = 0, to = 0; from < deltas.length; from += 3, to += size) {
        for (let axis = 0; axis < 3; axis++) values[to + axis] += weight * deltas[from + axis];
      }
    });
    result[key] = finite(values);
  }
  return result;
}

/** Linear blend skinning. */
export function skin(mesh: Mesh, influences: readonly Influences[], jointMatrices: readonly Matrix[]): Mesh {
  const positions = mesh.positions.slice();
  const normals = mesh.normals?.slice();
  const tangents = mesh.tangents?.slice();
  const palette = Float64Array.from(jointMatrices.flat());
  const blend = new Float64Array(12);
  const normalBlend = new Float64Array(12);
  for (let vertex = 0; 3 * vertex < positions.length; vertex++) {
    blendJoints(blend, palette, influences, vertex);
    apply(blend, positions, 3 * vertex, 1);
    if (tangents) apply(blend, tangents, 4 * vertex, 0);
    if (!normals) continue;
    for (let row = 0; row < 3; row++) {
      const r1 = 4 * ((row + 1) % 3);
      const r2 = 4 * ((row + 2) % 3);
      for (let i = 0; i < 3; i++) {
        const c1 = (i + 1) % 3;
        const c2 = (i + 2) % 3;
        normalBlend[4 * row + i] = blend[r1 + c1] * blend[r2 + c2] - blend[r1 + c2] * blend[r2 + c1];
      }
    }
    apply(normalBlend, normals, 3 * vertex, 0);
  }
  return {
    ...mesh,
    positions: finite(positions),
    normals: normals && finite(normals),
    tangents: tangents && finite(tangents),
  };
}

/** Weights are scaled to add up to 1. A vertex with none follows the first joint. */
function blendJoints(
  blend: Float64Array,
  palette: Float64Array,
  influences: readonly Influences[],
  vertex: number,
): void {
  blend.fill(0);
  let total = 0;
  for (const { joints, weights } of influences) {
    for (let i = 4 * vertex; i < 4 * vertex + 4; i++) {
      if (!(weights[i] > 0)) continue;
      total += weights[i];
      for (let k = 0; k < 12; k++) blend[k] += weights[i] * palette[12 * joints[i] + k];
    }
  }
  for (let k = 0; k < 12; k++) blend[k] = total > 0 ? blend[k] / total : palette[k];
}

/** Maps the three numbers at `offset` in place: as a point if `w` is 1, or as a unit vector if it is 0. */
function apply(m: Float64Array, values: Float32Array, offset: number, w: 0 | 1): void {
  const x = m[0] * values[offset] + m[1] * values[offset + 1] + m[2] * values[offset + 2] + m[3] * w;
  const y = m[4] * values[offset] + m[5] * values[offset + 1] + m[6] * values[offset + 2] + m[7] * w;
  const z = m[8] * values[offset] + m[9] * values[offset + 1] + m[10] * values[offset + 2] + m[11] * w;
  const size = w === 1 ? 1 : Math.sqrt(x * x + y * y + z * z) || 1;
  values[offset] = x / size;
  values[offset + 1] = y / size;
  values[offset + 2] = z / size;
}
