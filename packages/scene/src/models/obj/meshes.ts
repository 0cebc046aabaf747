import type { Mesh } from "../../frame.js";
import { srgbToLinear } from "../../math/index.js";
import { List } from "../list.js";
import { gather } from "../mesh.js";
import { FLAT, type Geometry } from "./geometry.js";

/** Numbers the distinct (position, a, b) in order of first use, by a short chain of entries for each position. */
class VertexIndexer {
  readonly positions = new List(Int32Array);
  readonly a = new List(Int32Array);
  readonly b = new List(Int32Array);
  private readonly earlier = new List(Int32Array);

  /** `latest` has a -1 for each position, and has again after `release`. */
  constructor(private readonly latest: Int32Array) {}

  numberOf(position: number, a: number, b: number): number {
    // The hub of a huge fan would make a long chain. Giving up there only repeats a vertex.
    for (let entry = this.latest[position], tries = 64; entry >= 0 && tries > 0; entry = this.earlier.items[entry]) {
      if (this.a.items[entry] === a && this.b.items[entry] === b) return entry;
      tries--;
    }
    this.earlier.push(this.latest[position]);
    this.positions.push(position);
    this.a.push(a);
    this.b.push(b);
    return (this.latest[position] = this.positions.length - 1);
  }

  release(): void {
    for (let entry = 0; entry < this.positions.length; entry++) this.latest[this.positions.items[entry]] = -1;
  }
}

/** One mesh for each material that has faces. */
export function buildMeshes(geometry: Geometry): Map<string, Mesh> {
  const latest = new Int32Array(geometry.positions.length / 3).fill(-1);
  addSmoothedNormals(geometry, new VertexIndexer(latest));
  // All black is what programs write when they have no colours.
  const isColored = geometry.colors.items.some((value) => value > 0);
  const colors = isColored ? linearColors(geometry) : undefined;
  const meshes = new Map<string, Mesh>();
  for (const [material, { items, length }] of geometry.corners) {
    if (length === 0) continue;
    const vertices = new VertexIndexer(latest);
    const indices = new Uint32Array(length / 3);
    for (let i = 0; i < length; i += 3) indices[i / 3] = vertices.numberOf(items[i], items[i + 1], items[i + 2]);
    vertices.release();
    const [positions, uvs, normals] = [vertices.positions, vertices.a, vertices.b].map((list) => list.toArray());
    meshes.set(material, {
      type: "mesh",
      indices,
      positions: gather(geometry.positions.items, 3, positions),
      uv0: uvs.some((uv) => uv >= 0) ? gather(geometry.uvs.items, 2, uvs) : undefined,
      // Flat faces among smooth ones get zero normals, in whose place the tracer takes the face's own.
      normals: normals.some((normal) => normal >= 0) ? gather(geometry.normals.items, 3, normals) : undefined,
      colors: colors && gather(colors, 4, positions),
    });
  }
  return meshes;
}

/** Gives each corner in a smoothing group the area-weighted normal of that group's faces around it. */
function addSmoothedNormals({ corners, positions, normals }: Geometry, shared: VertexIndexer): void {
  const first = normals.length / 3;
  const points = positions.items;
  for (const { items, length } of corners.values()) {
    for (let triangle = 0; triangle < length; triangle += 9) {
      for (let corner = triangle; corner < triangle + 9; corner += 3) {
        if (items[corner + 2] >= FLAT) continue;
        const normal = first + shared.numberOf(items[corner], items[corner + 2], 0);
        while (normals.length < 3 * normal + 3) normals.push(0);
        items[corner + 2] = normal;
        const [a, b, c] = [3 * items[triangle], 3 * items[triangle + 3], 3 * items[triangle + 6]];
        for (let axis = 0; axis < 3; axis++) {
          const u = (axis + 1) % 3;
          const v = (axis + 2) % 3;
          normals.items[3 * normal + axis] +=
            (points[b + u] - points[a + u]) * (points[c + v] - points[a + v]) -
            (points[b + v] - points[a + v]) * (points[c + u] - points[a + u]);
        }
      }
    }
  }
  shared.release();
  // Written normals are often far from unit length too, which would skew their blending.
  for (let i = 0, { items } = normals; i < normals.length; i += 3) {
    const size = Math.sqrt(items[i] * items[i] + items[i + 1] * items[i + 1] + items[i + 2] * items[i + 2]);
    if (size > 0) for (let axis = 0; axis < 3; axis++) items[i + axis] /= size;
  }
}

/** Colours are sRGB, from 0 to 1 or from 0 to 255. */
function linearColors({ colors, positions }: Geometry): Float32Array {
  const written = colors.toArray();
  const white = written.some((value) => value > 2) ? 255 : 1;
  const linear = new Float32Array((positions.length / 3) * 4).fill(1);
  written.forEach((value, i) => {
    if (!Number.isNaN(value)) linear[i + Math.floor(i / 3)] = srgbToLinear(value / white);
  });
  return linear;
}
