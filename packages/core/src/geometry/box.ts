import { curveBounds } from "@rayfarm/scene/curves";
import type { Matrix, Part, Placement, Pose, Vector } from "@rayfarm/scene/frame";
import { add, length, scale, subtract, transformPoint } from "@rayfarm/scene/math";

export interface Box {
  low: Vector;
  high: Vector;
}

export const centerOf = ({ low, high }: Box): Vector => scale(add(low, high), 0.5);
export const diagonalOf = ({ low, high }: Box): number => length(subtract(high, low));

export function boxAround(center: Vector, reach: Vector): Box {
  return { low: subtract(center, reach), high: add(center, reach) };
}

export function union(a: Box, b: Box): Box {
  return {
    low: [Math.min(a.low[0], b.low[0]), Math.min(a.low[1], b.low[1]), Math.min(a.low[2], b.low[2])],
    high: [Math.max(a.high[0], b.high[0]), Math.max(a.high[1], b.high[1]), Math.max(a.high[2], b.high[2])],
  };
}

const poseBounds = new WeakMap<Float32Array, Box>();

function boundsOfPose({ positions }: Pose): Box {
  const known = poseBounds.get(positions);
  if (known !== undefined) return known;
  let [x0, y0, z0, x1, y1, z1] = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
  for (let i = 0; i < positions.length; i += 3) {
    x0 = Math.min(x0, positions[i]);
    x1 = Math.max(x1, positions[i]);
    y0 = Math.min(y0, positions[i + 1]);
    y1 = Math.max(y1, positions[i + 1]);
    z0 = Math.min(z0, positions[i + 2]);
    z1 = Math.max(z1, positions[i + 2]);
  }
  const bounds: Box = { low: [x0, y0, z0], high: [x1, y1, z1] };
  poseBounds.set(positions, bounds);
  return bounds;
}

/** Covers the rounding of a ray that is taken to an instance's space in 32-bit floats. */
const PADDING = 1 / (1 << 21);

export function localBounds(shape: Part["shape"]): Box {
  if (shape.type === "curves") return curveBounds(shape);
  return shape.type === "mesh" ? boundsOfPose(shape) : { low: [-1, -1, -1], high: [1, 1, 1] };
}

function placedOnce(shape: Part["shape"], m: Matrix): Box {
  const poses = shape.type === "mesh" ? shape.motion : undefined;
  const { low, high } = poses?.map(boundsOfPose).reduce(union) ?? localBounds(shape);
  const center = transformPoint(m, centerOf({ low, high }));
  const half = scale(subtract(high, low), 0.5);
  const along = (axis: number): number => {
    const x = m[4 * axis] * half[0];
    const y = m[4 * axis + 1] * half[1];
    const z = m[4 * axis + 2] * half[2];
    const reach = shape.type === "sphere" ? length([x, y, z]) : Math.abs(x) + Math.abs(y) + Math.abs(z);
    return reach + PADDING * (reach + Math.abs(center[axis]) + Math.abs(m[4 * axis + 3]));
  };
  return boxAround(center, [along(0), along(1), along(2)]);
}

/** Holds the shape throughout the shutter, since it moves in straight lines between keys. */
export function placedBounds(shape: Part["shape"], { transform, motion }: Placement): Box {
  return motion === undefined
    ? placedOnce(shape, transform)
    : motion.map((key) => placedOnce(shape, key)).reduce(union);
}

export function boxOf(points: readonly Vector[]): Box {
  const [low, high] = [
    [Infinity, Infinity, Infinity],
    [-Infinity, -Infinity, -Infinity],
  ] as [number, number, number][];
  for (const point of points) {
    for (let axis = 0; axis < 3; axis++) {
      low[axis] = Math.min(low[axis], point[axis]);
      high[axis] = Math.max(high[axis], point[axis]);
    }
  }
  return { low, high };
}
