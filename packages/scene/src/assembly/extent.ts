import type { Instance, Material, Matrix, Mesh, Part, Vector } from "../frame.js";
import { add, cofactors, determinant, length, pow, scale, transformDirection } from "../math/index.js";
import { getOrInsert } from "../cache.js";
import { curveBounds } from "../curves.js";
import { type Box, boxOf } from "./box.js";

/** With more vertices than this in all, a mesh that is used many times is measured by its box. */
const MOST_VERTICES = 2_000_000;

interface Item {
  instance: Instance;
  part: Part;
  /** Absent for a sphere. */
  points?: Float32Array;
}

/** Measures a set of instances, to frame them. Shadow catchers are only a stage, and do not count. */
export class Extent {
  readonly items: Item[] = [];
  private readonly boxesByBasis = new Map<string, Box[]>();

  constructor(private readonly instances: readonly Instance[]) {
    const uses = new Map<Mesh, number>();
    let vertices = 0;
    for (const instance of instances) {
      for (const part of instance.parts) {
        if (part.material.type === "shadow-catcher") continue;
        this.items.push({ instance, part, points: undefined });
        if (part.shape.type !== "mesh") continue;
        uses.set(part.shape, (uses.get(part.shape) ?? 0) + 1);
        vertices += part.shape.indices.length / 6;
      }
    }
    const points = new Map<Mesh, Float32Array>();
    for (const item of this.items) {
      const { shape } = item.part;
      if (shape.type === "curves")
        item.points = boxCorners(Float32Array.from(Object.values(curveBounds(shape)).flat()));
      if (shape.type !== "mesh") continue;
      const isBoxed = vertices > MOST_VERTICES && (uses.get(shape) ?? 0) > 1;
      item.points = getOrInsert(points, shape, () =>
        isBoxed ? boxCorners(usedPositions(shape)) : usedPositions(shape),
      );
    }
  }

  get isEmpty(): boolean {
    return this.items.length === 0;
  }

  /** Measures the same instances, some of them with other parts. */
  withParts(parts: ReadonlyMap<Instance, Part[]>): Extent {
    return new Extent(
      this.instances.map((instance) => ({ ...instance, parts: parts.get(instance) ?? instance.parts })),
    );
  }

  /** The support function: the largest dot product of a direction with any point. */
  support([x, y, z]: Vector): number {
    let most = -Infinity;
    for (const item of this.items) most = Math.max(most, itemSupport(item, x, y, z));
    return most;
  }

  /** The same for each item. */
  supports([x, y, z]: Vector): number[] {
    return this.items.map((item) => itemSupport(item, x, y, z));
  }

  /** Each item's box, along the columns of `basis`. */
  boxes(basis: Matrix): Box[] {
    const end = (item: Item, axis: number, sign: number): number =>
      sign * itemSupport(item, sign * basis[axis], sign * basis[axis + 4], sign * basis[axis + 8]);
    return getOrInsert(this.boxesByBasis, basis.join(), () =>
      this.items.map((item) => [0, 1, 2, 3, 4, 5].map((i) => end(item, i % 3, i < 3 ? -1 : 1))),
    );
  }

  /** An upper bound, since a transform need not stretch all triangles alike. */
  mostArea(): number {
    return this.items.reduce((sum, { instance, part }) => {
      const stretch = Math.sqrt(cofactors(instance.transform).reduce((squares, x) => squares + x * x, 0));
      return sum + stretch * localArea(part.shape);
    }, 0);
  }

  /** The share of the surface whose material passes the test. */
  shareOf(test: (material: Material) => boolean): number {
    let [passed, whole] = [0, 0];
    for (const {
      instance,
      part: { shape, material },
    } of this.items) {
      const area = localArea(shape) * pow(Math.abs(determinant(instance.transform)), 2 / 3);
      whole += area;
      if (test(material)) passed += area;
    }
    return passed / whole;
  }

  /** The mean of the outward normals, by area: zero for closed shapes, and a unit vector for one flat sheet. */
  facing(): Vector {
    let sum: Vector = [0, 0, 0];
    let whole = 0;
    for (const { instance, part } of this.items) {
      const { transform } = instance;
      const { shape } = part;
      const volume = determinant(transform);
      const stretch = pow(Math.abs(volume), 2 / 3);
      if (shape.type !== "mesh") {
        whole += 4 * Math.PI * stretch;
        continue;
      }
      const { oriented, total } = areaOf(shape);
      const turned = scale(transformDirection(cofactors(transform), oriented), Math.sign(volume));
      sum = add(sum, turned);
      whole += Math.max(total * stretch, length(turned));
    }
    return whole > 0 ? scale(sum, 1 / whole) : sum;
  }
}

function itemSupport({ instance: { transform: m }, points }: Item, x: number, y: number, z: number): number {
  const u = x * m[0] + y * m[4] + z * m[8];
  const v = x * m[1] + y * m[5] + z * m[9];
  const w = x * m[2] + y * m[6] + z * m[10];
  return x * m[3] + y * m[7] + z * m[11] + (points ? supportOf(points, u, v, w) : Math.sqrt(u * u + v * v + w * w));
}

function supportOf(points: Float32Array, x: number, y: number, z: number): number {
  // Most directions are axes, which the cached box answers without another pass over a large mesh.
  const axis = y === 0 && z === 0 ? 0 : x === 0 && z === 0 ? 1 : x === 0 && y === 0 ? 2 : undefined;
  const factor = x + y + z;
  if (axis !== undefined && factor !== 0) return factor * boxOf(points)[factor > 0 ? axis + 3 : axis];
  let most = -Infinity;
  for (let i = 0; i < points.length; i += 3) {
    const along = x * points[i] + y * points[i + 1] + z * points[i + 2];
    if (along > most) most = along;
  }
  return most;
}

/** Files often hold vertices that no triangle uses. */
function usedPositions({ positions, indices }: Mesh): Float32Array {
  const isUsed = new Uint8Array(positions.length / 3);
  for (let i = 0; i < indices.length; i++) isUsed[indices[i]] = 1;
  if (!isUsed.includes(0)) return positions;
  // A typed array's `filter` makes an object of each number that it keeps.
  const used = new Float32Array(positions.length);
  let count = 0;
  for (let vertex = 0; vertex < isUsed.length; vertex++) {
    for (let axis = 0; axis < 3 && isUsed[vertex]; axis++) used[count++] = positions[3 * vertex + axis];
  }
  return used.subarray(0, count);
}

function boxCorners(points: Float32Array): Float32Array {
  const ends = [0, 1, 2].map((axis) =>
    [-1, 1].map(
      (sign) => sign * supportOf(points, axis === 0 ? sign : 0, axis === 1 ? sign : 0, axis === 2 ? sign : 0),
    ),
  );
  return Float32Array.from({ length: 24 }, (_, i) => ends[i % 3][(Math.floor(i / 3) >> (i % 3)) & 1]);
}

interface Area {
  oriented: Vector;
  total: number;
}

const areas = new WeakMap<Mesh, Area>();
const areaOf = (mesh: Mesh): Area => getOrInsert(areas, mesh, () => sumAreas(mesh));
const localArea = (shape: Part["shape"]): number => (shape.type === "mesh" ? areaOf(shape).total : 4 * Math.PI);

function sumAreas({ positions: p, indices }: Mesh): Area {
  let [sumX, sumY, sumZ, total] = [0, 0, 0, 0];
  for (let i = 0; i < indices.length; i += 3) {
    const a = 3 * indices[i];
    const b = 3 * indices[i + 1];
    const c = 3 * indices[i + 2];
    const x = (p[b + 1] - p[a + 1]) * (p[c + 2] - p[a + 2]) - (p[b + 2] - p[a + 2]) * (p[c + 1] - p[a + 1]);
    const y = (p[b + 2] - p[a + 2]) * (p[c] - p[a]) - (p[b] - p[a]) * (p[c + 2] - p[a + 2]);
    const z = (p[b] - p[a]) * (p[c + 1] - p[a + 1]) - (p[b + 1] - p[a + 1]) * (p[c] - p[a]);
    sumX += x;
    sumY += y;
    sumZ += z;
    total += Math.sqrt(x * x + y * y + z * z);
  }
  return { oriented: [sumX / 2, sumY / 2, sumZ / 2], total: total / 2 };
}
