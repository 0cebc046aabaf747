/** Tells flat panes from other solids, by the directions of their faces. */
import type { Matrix, Mesh, Vector } from "@rayfarm/scene/frame";
import { column, length, scale } from "@rayfarm/scene/math";
import { vertexKeys } from "./closed.js";

/** Some of a mesh's triangles, and what kind of solid they bound. */
export interface SolidPiece {
  mesh: Mesh;
  /** Whether it has an inside. Cracks do not matter. */
  closed: boolean;
  /** Whether much of its surface lies in parallel planes. */
  flat: boolean;
  /** Whether nearly all does, on both sides. */
  pane: boolean;
}

/** The share of the area that faces along one axis. For a square pane it means a thickness of an eighth of the side. */
const PANE_SHARE = 0.8;
/** A cube has a third. */
const FLAT_SHARE = 0.25;
/** The most of its area that a closed surface shows more from one side than from the other. */
const OPEN_SHARE = 0.05;
/** The cosine of 1°. */
const PARALLEL = 0.99985;
/** Vertex normals that stray from their face by more than this cosine, of 5°, make a lens of it. */
const UNBENT = 0.996;

/** Numbers the connected surfaces from 0 and gives each triangle's number: by union-find over the vertices' positions. */
function componentsOf(mesh: Mesh): Int32Array {
  const keys = vertexKeys(mesh);
  const firsts = new Map<number, number>();
  const parents = keys.map((key, vertex) => firsts.get(key) ?? (firsts.set(key, vertex), vertex));
  const rootOf = (start: number): number => {
    let vertex = start;
    while (parents[vertex] !== vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  const { indices } = mesh;
  for (let i = 0; i < indices.length; i += 3) {
    const root = rootOf(indices[i]);
    parents[rootOf(indices[i + 1])] = root;
    parents[rootOf(indices[i + 2])] = root;
  }
  const numbers = new Int32Array(keys.length).fill(-1);
  let count = 0;
  return new Int32Array(indices.length / 3).map((_, triangle) => {
    const root = rootOf(indices[3 * triangle]);
    return numbers[root] < 0 ? (numbers[root] = count++) : numbers[root];
  });
}

/** Four numbers for each triangle: its area vector, with each axis scaled by `cofactors`, and that vector's length. */
function areaVectorsOf({ positions: p, indices }: Mesh, cofactors: Vector): Float64Array {
  const vectors = new Float64Array((indices.length / 3) * 4);
  for (let i = 0, to = 0; i < indices.length; i += 3, to += 4) {
    const a = 3 * indices[i];
    const b = 3 * indices[i + 1];
    const c = 3 * indices[i + 2];
    for (let axis = 0, u = 1, v = 2; axis < 3; u = v, v = axis++) {
      const component = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
      vectors[to + axis] = component * cofactors[axis];
      vectors[to + 3] += vectors[to + axis] * vectors[to + axis];
    }
    vectors[to + 3] = Math.sqrt(vectors[to + 3]);
  }
  return vectors;
}

const isAlong = (x: number, y: number, z: number, axis: Vector, cosine: number): boolean =>
  Math.abs(x * axis[0] + y * axis[1] + z * axis[2]) >= cosine * Math.sqrt(x * x + y * y + z * z);

/** Sums over one connected surface, of areas in the world's space. */
interface Component {
  area: number;
  /** The sum of the area vectors, which is 0 for a closed surface. */
  net: [number, number, number];
  /** The normal of its largest triangle. */
  axis: Vector;
  largest: number;
  /** Of the triangles that face along that axis and are shaded flat. */
  aligned: number;
}

function measureComponents(mesh: Mesh, numbers: Int32Array, [x, y, z]: Vector): Component[] {
  const { normals, indices } = mesh;
  const cofactors: Vector = [y * z, z * x, x * y];
  const vectors = areaVectorsOf(mesh, cofactors);
  const components: Component[] = [];
  numbers.forEach((number, triangle) => {
    const component = (components[number] ??= { area: 0, net: [0, 0, 0], axis: [0, 0, 0], largest: 0, aligned: 0 });
    const at = 4 * triangle;
    const area = vectors[at + 3];
    component.area += area;
    for (let axis = 0; axis < 3; axis++) component.net[axis] += vectors[at + axis];
    if (!(area > component.largest)) return;
    component.largest = area;
    component.axis = scale([vectors[at], vectors[at + 1], vectors[at + 2]], 1 / area);
  });
  const isUnbent = (corner: number, axis: Vector): boolean => {
    if (normals === undefined) return true;
    const at = 3 * indices[corner];
    return isAlong(
      normals[at] * cofactors[0],
      normals[at + 1] * cofactors[1],
      normals[at + 2] * cofactors[2],
      axis,
      UNBENT,
    );
  };
  numbers.forEach((number, triangle) => {
    const { axis } = components[number];
    const at = 4 * triangle;
    if (!isAlong(vectors[at], vectors[at + 1], vectors[at + 2], axis, PARALLEL)) return;
    if (isUnbent(3 * triangle, axis) && isUnbent(3 * triangle + 1, axis) && isUnbent(3 * triangle + 2, axis))
      components[number].aligned += vectors[at + 3];
  });
  return components;
}

/** `stretch` scales the mesh along its own axes. */
function classify(mesh: Mesh, stretch: Vector): SolidPiece[] {
  const numbers = componentsOf(mesh);
  const all = measureComponents(mesh, numbers, stretch);
  const isClosed = ({ net, area }: Pick<Component, "net" | "area">): boolean => length(net) <= OPEN_SHARE * area;
  const isPane = (component: Component): boolean =>
    isClosed(component) && component.aligned >= PANE_SHARE * component.area;
  const arePanes = all.map(isPane);
  return [true, false].flatMap((pane): SolidPiece[] => {
    const own = all.filter((_, number) => arePanes[number] === pane);
    if (own.length === 0) return [];
    const sum = (of: (component: Component) => number): number => own.reduce((total, each) => total + of(each), 0);
    const area = sum((component) => component.area);
    const closed = isClosed({
      area,
      net: [sum(({ net }) => net[0]), sum(({ net }) => net[1]), sum(({ net }) => net[2])],
    });
    const isOwn = (_: number, corner: number): boolean => arePanes[numbers[Math.floor(corner / 3)]] === pane;
    const piece = own.length === all.length ? mesh : { ...mesh, indices: mesh.indices.filter(isOwn) };
    return [{ mesh: piece, closed, flat: sum(({ aligned }) => aligned) >= FLAT_SHARE * area, pane }];
  });
}

const known = new WeakMap<Mesh, Map<string, SolidPiece[]>>();

/** A mesh's panes and the rest of it, as it is stretched by `transform`. One that is all of one kind stays the same object. */
export function solidPiecesOf(mesh: Mesh, transform: Matrix): SolidPiece[] {
  // Only the proportions matter, and those roughly: so copies that are turned or scaled share one answer.
  const lengths = [0, 1, 2].map((axis) => length(column(transform, axis)));
  const [x, y, z] = lengths.map((side) => Number((side / Math.max(...lengths)).toPrecision(2)));
  const byProportions = known.get(mesh) ?? new Map<string, SolidPiece[]>();
  const key = `${x} ${y} ${z}`;
  const pieces = byProportions.get(key) ?? classify(mesh, [x, y, z]);
  known.set(mesh, byProportions.set(key, pieces));
  return pieces;
}
