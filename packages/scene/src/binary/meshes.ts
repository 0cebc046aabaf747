/**
 * The arrays of a `binary-mesh`. Part N has `N/positions`, `N/indices` and so on, `N/@NAME` for an attribute, and
 * `N/motion/K/positions` and `N/motion/K/normals` for its Kth pose.
 */
import { SceneError } from "../error.js";
import type { Mesh, Pose } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { cleanMesh, finite, largestIndex } from "../models/mesh.js";
import type { NamedArrays } from "./arrays.js";

const WIDTHS = { positions: 3, normals: 3, tangents: 4, uv0: 2, uv1: 2, colors: 4 } as const;

const POSE_ARRAY = /^motion\/(\d{1,2})\/(positions|normals)$/;

export function arraysOfMeshes(meshes: readonly Mesh[]): NamedArrays {
  const arrays: NamedArrays = new Map();
  for (const [part, mesh] of meshes.entries()) {
    arrays.set(`${part}/indices`, mesh.indices);
    for (const key of Object.keys(WIDTHS) as (keyof typeof WIDTHS)[])
      if (mesh[key]) arrays.set(`${part}/${key}`, mesh[key]);
    for (const [name, values] of Object.entries(mesh.attributes ?? {})) arrays.set(`${part}/@${name}`, values);
    for (const [key, { positions, normals }] of (mesh.motion ?? []).entries()) {
      arrays.set(`${part}/motion/${key}/positions`, positions);
      if (normals) arrays.set(`${part}/motion/${key}/normals`, normals);
    }
  }
  return arrays;
}

export function meshesOfArrays(arrays: NamedArrays, label: string, warn: (message: string) => void): Mesh[] {
  const parts: NamedArrays[] = [];
  const refuse = (problem: string): never => {
    throw new SceneError(`${label} is not a whole mesh: ${problem}.`);
  };
  for (const [key, values] of arrays) {
    const [, part, name] = /^(\d{1,5})\/(.+)$/s.exec(key) ?? refuse(`"${key}" is not named PART/ARRAY`);
    (parts[Number(part)] ??= new Map()).set(name, values);
  }
  return Array.from(parts, (part: NamedArrays | undefined, number) => {
    const [positions, indices] = [part?.get("positions"), part?.get("indices")];
    if (!part || !(positions instanceof Float32Array && indices instanceof Uint32Array)) {
      return refuse(`part ${number} lacks positions or indices`);
    }
    const count = Math.floor(positions.length / 3);
    checkLimit(label, indices.length / 3, "triangles", LIMITS.triangles);
    if (indices.length % 3 !== 0 || largestIndex(indices) >= count)
      refuse(`${number}/indices do not fit its positions`);
    const mesh: Mesh = { type: "mesh", positions, indices };
    const attributes: [string, Float32Array][] = [];
    const poses: Partial<Pose>[] = [];
    for (const [name, values] of part) {
      if (name === "indices") continue;
      const posed = POSE_ARRAY.exec(name);
      const widths = name.startsWith("@") ? [1, 2, 3, 4] : [WIDTHS[(posed?.[2] ?? name) as keyof typeof WIDTHS]];
      if (!(values instanceof Float32Array) || !widths.some((width) => values.length === width * count)) {
        return refuse(`${number}/${name} does not fit its ${count} vertices`);
      }
      if (name.startsWith("@")) attributes.push([name.slice(1), finite(values)]);
      else if (posed) (poses[Number(posed[1])] ??= {})[posed[2] as keyof Pose] = finite(values);
      else mesh[name as keyof typeof WIDTHS] = values;
    }
    if (attributes.length > 0) mesh.attributes = Object.fromEntries(attributes);
    if (poses.length === 1 || [...poses].some((pose) => !pose?.positions)) {
      refuse(`${number}/motion should have the positions of two or more poses, numbered from 0`);
    }
    if (poses.length > 0) mesh.motion = poses as Pose[];
    return cleanMesh(mesh, (problem) => warn(`${label}: ${problem}`));
  });
}
