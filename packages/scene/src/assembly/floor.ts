// Models are often saved standing on a plane that reaches the horizon. It is their stage, and not what is to be shown.
import type { Instance, Matrix, Mesh, Part, Vector } from "../frame.js";
import { invert, multiply } from "../math/index.js";
import { keepTriangles } from "../models/mesh.js";
import { sideOf, union, type Box } from "./box.js";
import type { Extent } from "./extent.js";
import { uprightBasis } from "./framing.js";

/** How many times as wide as its subject a floor must be. What has thickness may be a tray or a board, and needs more. */
const [SHEET_RATIO, SLAB_RATIO] = [2, 6];

/** Shares of the whole width: the thickest floor, how near its edge the rim is, and what still counts as level. */
const [THICKEST, RIM, LEVEL] = [0.05, 1e-3, 1e-6];

export interface Subject {
  /** Of everything but the floor. */
  extent: Extent;
  /** What is left of each instance that holds some of the floor. */
  remains: Map<Instance, Part[]>;
}

/**
 * Separates what stands on a floor from that floor, if there is one. A floor is a thin, level layer that makes the
 * whole outline as seen from above. It may be tiled, or share a mesh with its subject, as it must in STL and PLY.
 */
export function findSubject(whole: Extent, up: Vector): Subject | undefined {
  const basis = uprightBasis(up);
  const boxes = whole.boxes(basis);
  const outline = union(boxes);
  const width = Math.min(sideOf(outline, 0), sideOf(outline, 2));
  if (!(width > 0)) return undefined;
  const isAtRim = (value: number, axis: number): boolean =>
    Math.min(value - outline[axis], outline[axis + 3] - value) <= RIM * width;
  const reachesRim = (box: Box): boolean => [0, 2, 3, 5].some((end) => isAtRim(box[end], end % 3));
  const toUpright = invert(basis);

  let [bottom, top] = [Infinity, -Infinity];
  for (const [i, { instance, part, points }] of whole.items.entries()) {
    if (!reachesRim(boxes[i])) continue;
    if (!points || part.shape.type !== "mesh" || instance.animated) return undefined;
    const m = multiply(toUpright, instance.transform);
    for (let at = 0; at < points.length; at += 3) {
      if (!isAtRim(coordinate(m, 0, points, at), 0) && !isAtRim(coordinate(m, 2, points, at), 2)) continue;
      bottom = Math.min(bottom, coordinate(m, 1, points, at));
      top = Math.max(top, coordinate(m, 1, points, at));
    }
    if (top - bottom > THICKEST * width) return undefined;
  }
  const slack = LEVEL * Math.max(width, Math.abs(top));
  const largest = width / (top - bottom > slack ? SLAB_RATIO : SHEET_RATIO);
  if (outline[4] <= top + slack || outline[4] - top > largest) return undefined;
  const isInLayer = (height: number): boolean => height >= bottom - slack && height <= top + slack;

  const remains = new Map<Instance, Part[]>();
  for (const [i, { instance, part }] of whole.items.entries()) {
    const isAllFloor = isInLayer(boxes[i][1]) && isInLayer(boxes[i][4]);
    if (part.shape.type !== "mesh" || instance.animated || !(isAllFloor || reachesRim(boxes[i]))) continue;
    const shape = outside(part.shape, multiply(toUpright, instance.transform), isInLayer);
    const others = (remains.get(instance) ?? instance.parts).filter((other) => other !== part);
    remains.set(instance, shape.indices.length > 0 ? [...others, { ...part, shape }] : others);
  }
  const extent = whole.withParts(remains);
  const subject = union(extent.boxes(basis));
  const isSmall = [0, 1, 2].every((axis) => sideOf(subject, axis) <= largest);
  return isSmall && !extent.isEmpty ? { extent, remains } : undefined;
}

function coordinate(m: Matrix, axis: number, points: Float32Array, at: number): number {
  const row = 4 * axis;
  return m[row] * points[at] + m[row + 1] * points[at + 1] + m[row + 2] * points[at + 2] + m[row + 3];
}

/** The mesh without the triangles that lie wholly in the layer. */
function outside(mesh: Mesh, toUpright: Matrix, isInLayer: (height: number) => boolean): Mesh {
  const isIn = (vertex: number): boolean => isInLayer(coordinate(toUpright, 1, mesh.positions, 3 * vertex));
  return { ...mesh, indices: keepTriangles(mesh.indices, (a, b, c) => !(isIn(a) && isIn(b) && isIn(c))) };
}
