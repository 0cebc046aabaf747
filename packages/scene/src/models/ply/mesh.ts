import { SceneError } from "../../error.js";
import type { Mesh } from "../../frame.js";
import { checkLimit, LIMITS } from "../../limits.js";
import { clamp, srgbToLinear } from "../../math/index.js";
import { getOrInsert } from "../../cache.js";
import { List } from "../list.js";
import { countingIndices, gather } from "../mesh.js";
import { triangulate } from "../polygon.js";
import type { Column } from "./elements.js";

/** The names of the properties that `buildMesh` uses. */
export const USED_PROPERTIES =
  /^(vertex|face|tristrips)\.(n?[xyz]|(texture_)?[uvst]|(diffuse_)?(red|green|blue)|vertex_ind(ex|ices)|texcoord)$/;

/** The triangles' corners: each one's vertex, its face, and its place among the corners of all faces. */
interface Corners {
  vertices: Uint32Array;
  faces: Uint32Array;
  places: Uint32Array;
}

export function buildMesh(columns: Map<string, Column>, label: string): Mesh {
  /** The first of the sets of scalar properties that the element has in full. */
  const find = (element: string, ...sets: string[]): Column[] | undefined =>
    sets
      .map((set) => set.split(" ").map((name) => columns.get(`${element}.${name}`)))
      .find((set): set is Column[] => set.every((column) => column && !column.property.lengthType));
  const findColors = (element: string): Float32Array | undefined => {
    const rgb = find(element, "red green blue", "diffuse_red diffuse_green diffuse_blue");
    return rgb && toLinearRgba(rgb);
  };

  const xyz = find("vertex", "x y z");
  if (!xyz) throw new SceneError(`${label} has no vertex element with the properties x, y and z.`);
  const positions = interleave(xyz);
  const [normals, uv0] = [find("vertex", "nx ny nz"), find("vertex", "s t", "u v", "texture_u texture_v")].map(
    (set) => set && interleave(set),
  );
  const mesh = { type: "mesh", positions, normals, uv0: uv0 && flipV(uv0), colors: findColors("vertex") } as const;

  const faces = columns.get("face.vertex_indices") ?? columns.get("face.vertex_index");
  const strips = columns.get("tristrips.vertex_indices");
  const checkVertex = (vertex: number): number => {
    if (Number.isInteger(vertex) && vertex >= 0 && vertex < positions.length / 3) return vertex;
    throw new SceneError(`${label}: a face uses vertex ${vertex}, but there are ${positions.length / 3}, from 0 up.`);
  };
  if (!faces?.lengths.length) {
    if (strips) return { ...mesh, indices: unstrip(strips, checkVertex) };
    throw new SceneError(`${label} has no faces. A point cloud must be made into a mesh first.`);
  }

  const cornerUvs = columns.get("face.texcoord")?.values;
  const hasCornerUvs = cornerUvs?.length === 2 * faces.values.length;
  const faceColors = mesh.colors ? undefined : findColors("face");
  const corners = splitFaces(faces, positions, checkVertex, hasCornerUvs || faceColors !== undefined, label);
  if (!hasCornerUvs && !faceColors) return { ...mesh, indices: corners.vertices };
  return {
    type: "mesh",
    indices: countingIndices(corners.vertices.length),
    positions: gather(positions, 3, corners.vertices),
    normals: normals && gather(normals, 3, corners.vertices),
    uv0: hasCornerUvs ? flipV(gather(cornerUvs.items, 2, corners.places)) : uv0 && gather(uv0, 2, corners.vertices),
    colors: faceColors ? gather(faceColors, 4, corners.faces) : mesh.colors && gather(mesh.colors, 4, corners.vertices),
  };
}

function splitFaces(
  { values, lengths }: Column,
  positions: Float32Array,
  checkVertex: (vertex: number) => number,
  withOrigins: boolean,
  label: string,
): Corners {
  const [vertices, faces, places] = [0, 1, 2].map(() => new List(Uint32Array));
  for (let face = 0, start = 0; face < lengths.length; start += lengths.items[face++]) {
    checkLimit(label, lengths.items[face], "corners in a face", LIMITS.polygonCorners);
    const polygon = [];
    for (let i = 0; i < lengths.items[face]; i++) polygon.push(checkVertex(values.items[start + i]));
    for (const corner of triangulate(polygon, positions)) {
      vertices.push(polygon[corner]);
      if (!withOrigins) continue;
      faces.push(face);
      places.push(start + corner);
    }
    checkLimit(label, vertices.length / 3, "triangles", LIMITS.triangles);
  }
  return { vertices: vertices.toArray(), faces: faces.toArray(), places: places.toArray() };
}

/** A strip ends with its list, or at -1. */
function unstrip({ values, lengths }: Column, checkVertex: (vertex: number) => number): Uint32Array {
  const indices = new List(Uint32Array);
  for (let list = 0, at = 0; list < lengths.length; list++) {
    for (let end = at + lengths.items[list], run = 0; at < end; at++) {
      run = values.items[at] === -1 ? 0 : run + 1;
      if (run < 3) continue;
      for (const back of run % 2 === 1 ? [2, 1, 0] : [1, 2, 0]) indices.push(checkVertex(values.items[at - back]));
    }
  }
  return indices.toArray();
}

function interleave(columns: Column[]): Float32Array {
  const result = new Float32Array(columns[0].values.length * columns.length);
  columns.forEach(({ values }, offset) => {
    for (let i = 0; i < values.length; i++) result[i * columns.length + offset] = values.items[i];
  });
  return result;
}

function toLinearRgba(rgb: Column[]): Float32Array {
  const colors = new Float32Array(rgb[0].values.length * 4).fill(1);
  rgb.forEach(({ values, property: { type } }, channel) => {
    const levels = new Map<number, number>();
    for (let i = 0; i < values.length; i++) {
      const level = Math.round(clamp(values.items[i] / type.white, 0, 1) * 65_535);
      colors[4 * i + channel] = getOrInsert(levels, level, () => srgbToLinear(level / 65_535));
    }
  });
  return colors;
}

/** PLY's v is 0 at an image's bottom. Works in place. */
function flipV(uvs: Float32Array): Float32Array {
  for (let i = 1; i < uvs.length; i += 2) uvs[i] = 1 - uvs[i];
  return uvs;
}
