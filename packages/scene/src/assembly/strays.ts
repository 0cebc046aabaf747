// Scans and conversions often hold a few triangles far from all the others, which would set the framing.
import type { Instance, Mesh, Part, Vector } from "../frame.js";
import { cross, IDENTITY, length, log2, subtract, transformPoint } from "../math/index.js";
import { keepTriangles } from "../models/mesh.js";
import { sizeOf, union } from "./box.js";
import type { Extent } from "./extent.js";

const SAMPLES = 501;
/** Octaves of distance without a vertex, beyond which a separate piece is a stray; and a corner of the subject's own. */
const [GAP, SPIKE_GAP] = [3, 8];
const MOST_TRIANGLES = 20_000_000;

const distanceOf = (a: Vector, b: Vector): number =>
  Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2]));

function vertexOf({ transform }: Instance, { positions: p }: Mesh, vertex: number): Vector {
  return transformPoint(transform, [p[3 * vertex], p[3 * vertex + 1], p[3 * vertex + 2]]);
}

/**
 * Without what lies beyond a wide gap around most of the triangles, and is too small to be seen itself in a picture of
 * everything. Nothing if there is no such thing.
 */
export function withoutStrays(extent: Extent): Extent | undefined {
  const meshes = extent.items.flatMap(({ instance, part }) =>
    part.shape.type === "mesh" && !instance.animated ? { instance, part, mesh: part.shape } : [],
  );
  const corners = meshes.reduce((sum, { mesh }) => sum + mesh.indices.length, 0);
  if (meshes.length < extent.items.length || corners === 0 || corners > 3 * MOST_TRIANGLES) return undefined;

  const samples: Vector[] = [];
  let next = 0;
  for (const { instance, mesh } of meshes) {
    for (; next < mesh.indices.length; next += Math.max(corners / SAMPLES, 1)) {
      samples.push(vertexOf(instance, mesh, mesh.indices[Math.floor(next)]));
    }
    next -= mesh.indices.length;
  }
  const [x, y, z] = [0, 1, 2].map(
    (axis) => samples.map((point) => point[axis]).sort((a, b) => a - b)[samples.length >> 1],
  );
  const center = samples.reduce((best, point) =>
    distanceOf(point, [x, y, z]) < distanceOf(best, [x, y, z]) ? point : best,
  );
  const core = samples.map((point) => distanceOf(point, center)).sort((a, b) => a - b)[
    Math.floor(0.45 * samples.length)
  ];
  const size = sizeOf(union(extent.boxes(IDENTITY)));
  if (!(core > 0 && size > (2 << GAP) * core)) return undefined;

  const octaves = meshes.map(({ instance, mesh }) =>
    Uint8Array.from({ length: mesh.positions.length / 3 }, (_, vertex) =>
      Math.ceil(log2(Math.max(distanceOf(vertexOf(instance, mesh, vertex), center) / core, 1))),
    ),
  );
  const isUsed = new Uint8Array(256);
  meshes.forEach(({ mesh }, i) => mesh.indices.forEach((vertex) => (isUsed[octaves[i][vertex]] = 1)));
  const last = isUsed.findIndex(
    (used, octave) => used > 0 && !isUsed.subarray(octave + 1, octave + 1 + GAP).includes(1),
  );
  const nextUsed = isUsed.indexOf(1, last + 1);
  if (nextUsed < 0) return undefined;

  const remains = new Map<Instance, Part[]>();
  let [strayArea, hasSpike] = [0, false];
  meshes.forEach(({ instance, part, mesh }, i) => {
    const indices = keepTriangles(mesh.indices, (...vertices) => {
      const far = vertices.filter((vertex) => octaves[i][vertex] > last).length;
      if (far === 0) return true;
      const [a, b, c] = vertices.map((vertex) => vertexOf(instance, mesh, vertex));
      strayArea += length(cross(subtract(b, a), subtract(c, a))) / 2;
      hasSpike ||= far < 3;
      return false;
    });
    if (indices.length === mesh.indices.length) return;
    const others = (remains.get(instance) ?? instance.parts).filter((other) => other !== part);
    remains.set(instance, indices.length > 0 ? [...others, { ...part, shape: { ...mesh, indices } }] : others);
  });
  if (strayArea > 0.01 * size * size || (hasSpike && nextUsed - last < SPIKE_GAP)) return undefined;
  const rest = extent.withParts(remains);
  return rest.isEmpty ? undefined : rest;
}
