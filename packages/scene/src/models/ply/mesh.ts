import { SceneError } from "../../error.js";
import type { Mesh, Vector } from "../../frame.js";
import { checkLimit, LIMITS } from "../../limits.js";
import { clamp, srgbToLinear } from "../../math/index.js";
import { getOrInsert } from "../../cache.js";
import { List } from "../list.js";
import { countingIndices, gather } from "../mesh.js";
import { recenter } from "../origin.js";
import { triangulate } from "../polygon.js";
import type { Column } from "./elements.js";

/** The names of the properties that `buildMesh` uses. */
export const USED_PROPERTIES =
  /^(vertex|face|tristrips)\.(n?[xyz]|s|t|red|green|blue|vertex_indices|texcoord|texnumber)$/;

/** The triangles' corners: each one's vertex, its face, and its place among that face's corners. */
interface Corners {
  vertices: Uint32Array;
  faces: Uint32Array;
  places: Uint32Array;
}

export interface PlyMesh {
  mesh: Mesh;
  /** Where its positions count from. */
  origin: Vector;
  /** Each vertex's texture, if the faces state theirs. */
  textureNumbers?: Float32Array;
}

export function buildMesh(columns: Map<string, Column>, label: string): PlyMesh {
  /** These scalar properties, if the element has them all. */
  const find = (element: string, names: string): Column[] | undefined => {
    const set = names.split(" ").map((name) => columns.get(`${element}.${name}`));
    return set.every((column): column is Column => column !== undefined && !column.property.lengthType)
      ? set
      : undefined;
  };
  const findColors = (element: string): Float32Array | undefined => {
    const rgb = find(element, "red green blue");
    return rgb && toLinearRgba(rgb);
  };

  const xyz = find("vertex", "x y z");
  if (!xyz) throw new SceneError(`${label} has no vertex element with the properties x, y and z.`);
  const written = interleave(xyz);
  const origin = recenter(written);
  const positions = new Float32Array(written);
  const [normals, uv0] = [find("vertex", "nx ny nz"), find("vertex", "s t")].map(
    (set) => set && new Float32Array(interleave(set)),
  );
  const mesh = { type: "mesh", positions, normals, uv0: uv0 && flipV(uv0), colors: findColors("vertex") } as const;

  const faces = columns.get("face.vertex_indices");
  const strips = columns.get("tristrips.vertex_indices");
  const checkVertex = (vertex: number): number => {
    if (Number.isInteger(vertex) && vertex >= 0 && vertex < positions.length / 3) return vertex;
    throw new SceneError(`${label}: a face uses vertex ${vertex}, but there are ${positions.length / 3}, from 0 up.`);
  };
  if (!faces?.lengths.length) {
    if (strips) return { mesh: { ...mesh, indices: unstrip(strips, checkVertex) }, origin };
    throw new SceneError(`${label} has no faces. A point cloud must be made into a mesh first.`);
  }

  const texcoords = columns.get("face.texcoord");
  const cornerUvs = texcoords?.lengths.length && texcoords.values.length ? texcoords : undefined;
  const faceColors = mesh.colors ? undefined : findColors("face");
  const textures = find("face", "texnumber")?.[0].values.items;
  const isPerFace = (cornerUvs ?? faceColors ?? textures) !== undefined;
  const corners = splitFaces(faces, positions, checkVertex, isPerFace, label);
  if (!isPerFace) return { mesh: { ...mesh, indices: corners.vertices }, origin };
  const unshared: Mesh = {
    type: "mesh",
    indices: countingIndices(corners.vertices.length),
    positions: gather(positions, 3, corners.vertices),
    normals: normals && gather(normals, 3, corners.vertices),
    uv0: cornerUvs ? flipV(gatherUvs(cornerUvs, corners)) : uv0 && gather(uv0, 2, corners.vertices),
    colors: faceColors ? gather(faceColors, 4, corners.faces) : mesh.colors && gather(mesh.colors, 4, corners.vertices),
  };
  return { mesh: unshared, origin, textureNumbers: textures && gather(textures, 1, corners.faces) };
}

/** A face with no texture has an empty list. */
function gatherUvs({ values, lengths }: Column, { faces, places }: Corners): Float32Array {
  const uvs = new Float32Array(2 * faces.length);
  for (let corner = 0, face = 0, start = 0; corner < faces.length; corner++) {
    while (face < faces[corner]) start += lengths.items[face++];
    if (2 * places[corner] + 1 >= lengths.items[face]) continue;
    for (let axis = 0; axis < 2; axis++) uvs[2 * corner + axis] = values.items[start + 2 * places[corner] + axis];
  }
  return uvs;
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
      places.push(corner);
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

function interleave(columns: Column[]): Float64Array {
  const result = new Float64Array(columns[0].values.length * columns.length);
  columns.forEach(({ values }, offset) => {
    for (let i = 0; i < values.length; i++) result[i * columns.length + offset] = values.items[i];
  });
  return result;
}

/** Programs write 0 to 255 into every type, so the values tell the range. Some write those into signed bytes. */
function toLinearRgba(rgb: Column[]): Float32Array | undefined {
  const written = interleave(rgb);
  const { isFloat, bytes } = rgb[0].property.type;
  let most = 0;
  for (let i = 0; i < written.length; i++) {
    if (bytes === 1) written[i] &= 255;
    if (written[i] > most) most = written[i];
  }
  // All black is what programs write when they have no colours.
  if (most === 0) return undefined;
  const white = most > 256 ? 65_535 : isFloat && most <= 2 ? 1 : 255;
  const colors = new Float32Array(rgb[0].values.length * 4).fill(1);
  const levels = new Map<number, number>();
  for (let i = 0; i < written.length; i++) {
    const level = Math.round(clamp(written[i] / white, 0, 1) * 65_535);
    colors[i + Math.floor(i / 3)] = getOrInsert(levels, level, () => srgbToLinear(level / 65_535));
  }
  return colors;
}

/** PLY's v is 0 at an image's bottom. Works in place. */
function flipV(uvs: Float32Array): Float32Array {
  for (let i = 1; i < uvs.length; i += 2) uvs[i] = 1 - uvs[i];
  return uvs;
}
