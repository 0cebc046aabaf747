/**
 * Splits triangles by longest-edge bisection (Rivara 1984). Whether an edge is halved depends on its two ends alone, so
 * triangles that meet along it agree, even across a seam or between two meshes, and no crack opens.
 */
import type { Matrix, Mesh, Pose } from "@rayfarm/scene/frame";

/** The longest that an edge may be near a point of the world. */
export type EdgeLimit = (x: number, y: number, z: number) => number;

/** Floats cannot halve an edge that is much shorter than this share of its coordinates. */
const FINEST = 1 / (1 << 18);

/** For each vertex: its place in the mesh's space, the same in the world's, and its limit. */
const [LOCAL, WORLD, LIMIT, FLOATS] = [0, 3, 6, 7];
/** The ends of the edge that it halves, the latest vertex that halves an edge whose higher end it is, and the one before. */
const [LOWER, HIGHER, LATEST, EARLIER, LINKS] = [0, 1, 2, 3, 4];

function doubled<Values extends Float64Array | Uint32Array>(values: Values): Values {
  const larger = new (values.constructor as new (length: number) => Values)(2 * values.length);
  larger.set(values);
  return larger;
}

class Dicer {
  indices = new Uint32Array(3 << 10);
  cornerCount = 0;
  vertexCount = 0;
  links = new Uint32Array(LINKS << 10);
  #floats = new Float64Array(FLOATS << 10);

  constructor(
    readonly transform: Matrix,
    readonly limitAt: EdgeLimit,
    readonly mostTriangles: number,
  ) {}

  addVertex(x: number, y: number, z: number): number {
    const vertex = this.vertexCount++;
    if (LINKS * vertex === this.links.length) [this.links, this.#floats] = [doubled(this.links), doubled(this.#floats)];
    const floats = this.#floats;
    const m = this.transform;
    const at = FLOATS * vertex;
    floats[at + LOCAL] = x;
    floats[at + LOCAL + 1] = y;
    floats[at + LOCAL + 2] = z;
    let reach = 0;
    for (let row = 0; row < 3; row++) {
      floats[at + WORLD + row] = m[4 * row] * x + m[4 * row + 1] * y + m[4 * row + 2] * z + m[4 * row + 3];
      reach += Math.abs(m[4 * row] * x) + Math.abs(m[4 * row + 1] * y) + Math.abs(m[4 * row + 2] * z);
    }
    const limit = this.limitAt(floats[at + WORLD], floats[at + WORLD + 1], floats[at + WORLD + 2]);
    floats[at + LIMIT] = Math.max(limit, reach * FINEST);
    return vertex;
  }

  /** The edge's squared length if it is too long, and else 0. */
  #excess(a: number, b: number): number {
    const floats = this.#floats;
    const x = floats[FLOATS * a + WORLD] - floats[FLOATS * b + WORLD];
    const y = floats[FLOATS * a + WORLD + 1] - floats[FLOATS * b + WORLD + 1];
    const z = floats[FLOATS * a + WORLD + 2] - floats[FLOATS * b + WORLD + 2];
    const limit = (floats[FLOATS * a + LIMIT] + floats[FLOATS * b + LIMIT]) / 2;
    const squared = x * x + y * y + z * z;
    return squared > limit * limit ? squared : 0;
  }

  #midpoint(a: number, b: number): number {
    const lower = Math.min(a, b);
    const higher = Math.max(a, b);
    let links = this.links;
    for (let known = links[LINKS * higher + LATEST]; known !== 0; known = links[LINKS * known + EARLIER]) {
      if (links[LINKS * known + LOWER] === lower) return known;
    }
    const floats = this.#floats;
    const vertex = this.addVertex(
      (floats[FLOATS * a + LOCAL] + floats[FLOATS * b + LOCAL]) / 2,
      (floats[FLOATS * a + LOCAL + 1] + floats[FLOATS * b + LOCAL + 1]) / 2,
      (floats[FLOATS * a + LOCAL + 2] + floats[FLOATS * b + LOCAL + 2]) / 2,
    );
    links = this.links;
    links[LINKS * vertex + LOWER] = lower;
    links[LINKS * vertex + HIGHER] = higher;
    links[LINKS * vertex + EARLIER] = links[LINKS * higher + LATEST];
    links[LINKS * higher + LATEST] = vertex;
    return vertex;
  }

  /** False once there are too many. */
  addTriangle(a: number, b: number, c: number): boolean {
    const ab = this.#excess(a, b);
    const bc = this.#excess(b, c);
    const ca = this.#excess(c, a);
    if (ab > 0 && ab >= bc && ab >= ca) return this.#split(a, b, c);
    if (bc > 0 && bc >= ca) return this.#split(b, c, a);
    if (ca > 0) return this.#split(c, a, b);
    if (this.cornerCount === this.indices.length) this.indices = doubled(this.indices);
    this.indices[this.cornerCount++] = a;
    this.indices[this.cornerCount++] = b;
    this.indices[this.cornerCount++] = c;
    return this.cornerCount <= 3 * this.mostTriangles;
  }

  #split(a: number, b: number, apex: number): boolean {
    const middle = this.#midpoint(a, b);
    return this.addTriangle(a, middle, apex) && this.addTriangle(middle, b, apex);
  }
}

/** Nothing if it would take more than `mostTriangles`. */
function diceMesh(mesh: Mesh, transform: Matrix, limitAt: EdgeLimit, mostTriangles: number): Mesh | undefined {
  const { positions, indices } = mesh;
  const dicer = new Dicer(transform, limitAt, mostTriangles);
  for (let i = 0; i < positions.length; i += 3) dicer.addVertex(positions[i], positions[i + 1], positions[i + 2]);
  for (let i = 0; i < indices.length; i += 3) {
    if (!dicer.addTriangle(indices[i], indices[i + 1], indices[i + 2])) return undefined;
  }

  const [{ links, vertexCount }, given] = [dicer, positions.length / 3];
  if (vertexCount === given) return mesh;
  const extended = (source: Float32Array): Float32Array => {
    const width = source.length / given;
    const values = new Float32Array(width * vertexCount);
    values.set(source);
    for (let vertex = given; vertex < vertexCount; vertex++) {
      const a = width * links[LINKS * vertex + LOWER];
      const b = width * links[LINKS * vertex + HIGHER];
      for (let i = 0; i < width; i++) values[width * vertex + i] = (values[a + i] + values[b + i]) / 2;
    }
    return values;
  };
  const withAll = <Arrays extends object>(arrays: Arrays): Arrays =>
    Object.fromEntries(
      Object.entries(arrays).map(([key, value]) => [key, value instanceof Float32Array ? extended(value) : value]),
    ) as Arrays;
  return {
    ...withAll(mesh),
    indices: dicer.indices.slice(0, dicer.cornerCount),
    attributes: mesh.attributes && withAll(mesh.attributes),
    motion: mesh.motion?.map(withAll<Pose>),
  };
}

/** The meshes of one object. Where they would gain more than `mostAdded` triangles, the limit is doubled until they do not. */
export function dice(meshes: readonly Mesh[], transform: Matrix, limitAt: EdgeLimit, mostAdded: number): Mesh[] {
  for (let factor = 1; ; factor *= 2) {
    const coarser: EdgeLimit = (x, y, z) => factor * limitAt(x, y, z);
    const diced: Mesh[] = [];
    let left = mostAdded;
    for (const mesh of meshes) {
      const result = diceMesh(mesh, transform, coarser, left + mesh.indices.length / 3);
      if (result === undefined) break;
      left -= (result.indices.length - mesh.indices.length) / 3;
      diced.push(result);
    }
    if (diced.length === meshes.length) return diced;
  }
}
