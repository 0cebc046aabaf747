/** Tells flat panes from other solids, by the directions of their faces. */
import type { Matrix, Mesh, Vector } from "@rayfarm/scene/frame";
import { column, cross, dot, length, scale, subtract } from "@rayfarm/scene/math";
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

/** For each triangle, a number that those connected to it share: by union-find over the vertices' positions. */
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
  for (let i = 0; i < indices.length; i++) parents[rootOf(indices[i])] = rootOf(indices[i - (i % 3)]);
  return Int32Array.from({ length: indices.length / 3 }, (_, triangle) => rootOf(indices[3 * triangle]));
}

const vectorAt = (values: Float32Array, index: number): Vector => [
  values[3 * index],
  values[3 * index + 1],
  values[3 * index + 2],
];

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

function classify(mesh: Mesh, transform: Matrix): SolidPiece[] {
  const { positions, normals, indices } = mesh;
  const [x, y, z] = [0, 1, 2].map((axis) => column(transform, axis));
  const cofactors = [cross(y, z), cross(z, x), cross(x, y)];
  const toWorld = ([a, b, c]: Vector): Vector => {
    const along = (axis: number): number => a * cofactors[0][axis] + b * cofactors[1][axis] + c * cofactors[2][axis];
    return [along(0), along(1), along(2)];
  };
  const areaVector = (triangle: number): Vector => {
    const a = vectorAt(positions, indices[3 * triangle]);
    const [b, c] = [vectorAt(positions, indices[3 * triangle + 1]), vectorAt(positions, indices[3 * triangle + 2])];
    return toWorld(cross(subtract(b, a), subtract(c, a)));
  };
  const isAlong = (vector: Vector, axis: Vector, cosine: number): boolean =>
    Math.abs(dot(vector, axis)) >= cosine * length(vector);

  const roots = componentsOf(mesh);
  const components = new Map<number, Component>();
  roots.forEach((root, triangle) => {
    const component = components.get(root) ?? { area: 0, net: [0, 0, 0], axis: [0, 0, 0], largest: 0, aligned: 0 };
    components.set(root, component);
    const vector = areaVector(triangle);
    const area = length(vector);
    component.area += area;
    for (let axis = 0; axis < 3; axis++) component.net[axis] += vector[axis];
    if (area > component.largest) Object.assign(component, { largest: area, axis: scale(vector, 1 / area) });
  });
  roots.forEach((root, triangle) => {
    const component = components.get(root) as Component;
    const vector = areaVector(triangle);
    if (!isAlong(vector, component.axis, PARALLEL)) return;
    const isUnbent = (corner: number): boolean =>
      normals === undefined ||
      isAlong(toWorld(vectorAt(normals, indices[3 * triangle + corner])), component.axis, UNBENT);
    if ([0, 1, 2].every(isUnbent)) component.aligned += length(vector);
  });

  const isClosed = ({ net, area }: Pick<Component, "net" | "area">): boolean => length(net) <= OPEN_SHARE * area;
  const isPane = (component: Component): boolean =>
    isClosed(component) && component.aligned >= PANE_SHARE * component.area;
  const all = [...components.values()];
  return [true, false].flatMap((pane): SolidPiece[] => {
    const own = all.filter((component) => isPane(component) === pane);
    if (own.length === 0) return [];
    const sum = (of: (component: Component) => number): number => own.reduce((total, each) => total + of(each), 0);
    const area = sum((component) => component.area);
    const closed = isClosed({
      area,
      net: [sum(({ net }) => net[0]), sum(({ net }) => net[1]), sum(({ net }) => net[2])],
    });
    const isOwn = (_: number, corner: number): boolean =>
      isPane(components.get(roots[Math.floor(corner / 3)]) as Component) === pane;
    const piece = own.length === all.length ? mesh : { ...mesh, indices: indices.filter(isOwn) };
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
  const pieces = byProportions.get(key) ?? classify(mesh, [x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0]);
  known.set(mesh, byProportions.set(key, pieces));
  return pieces;
}
