/** Ray casting with no tree, in 64-bit floats. */
import type { Instance, Vector } from "@rayfarm/scene/frame";
import { add, cofactors, cross, dot, invert, normalize, scale, subtract } from "@rayfarm/scene/math";
import { transformDirection, transformPoint } from "@rayfarm/scene/math";

export interface Hit {
  distance: number;
  id: number;
  /** A unit vector on the ray's side. */
  normal: Vector;
}

type Crossing = (distance: number, normal: Vector) => void;

function crossSphere(origin: Vector, direction: Vector, found: Crossing): void {
  const [a, b, c] = [dot(direction, direction), dot(origin, direction), dot(origin, origin) - 1];
  for (const sign of [-1, 1]) {
    const distance = (-b + sign * Math.sqrt(b * b - a * c)) / a;
    if (distance > 0) found(distance, add(origin, scale(direction, distance)));
  }
}

/** For each triangle, the map to the axes of its edges and its normal; so the triangle is u, v ≥ 0, u + v ≤ 1. */
function triangleMaps(positions: Float32Array, indices: Uint32Array) {
  const point = (corner: number) => [...positions.subarray(3 * indices[corner], 3 * indices[corner] + 3)] as never;
  return Array.from({ length: indices.length / 3 }, (_, index) => {
    const a: Vector = point(3 * index);
    const [ab, ac] = [subtract(point(3 * index + 1), a), subtract(point(3 * index + 2), a)];
    const normal = cross(ab, ac);
    const m = invert([0, 1, 2].flatMap((axis) => [ab[axis], ac[axis], normal[axis], a[axis]]));
    return { m: Float64Array.from(m), normal };
  });
}

function crossTriangles(maps: ReturnType<typeof triangleMaps>, [x, y, z]: Vector, [i, j, k]: Vector, found: Crossing) {
  for (const { m, normal } of maps) {
    const t = -(m[8] * x + m[9] * y + m[10] * z + m[11]) / (m[8] * i + m[9] * j + m[10] * k);
    const u = m[0] * (x + t * i) + m[1] * (y + t * j) + m[2] * (z + t * k) + m[3];
    const v = m[4] * (x + t * i) + m[5] * (y + t * j) + m[6] * (z + t * k) + m[7];
    if (t > 0 && u >= 0 && v >= 0 && u + v <= 1) found(t, normal);
  }
}

export function bruteForce(instances: readonly Instance[]): (origin: Vector, direction: Vector) => Hit | undefined {
  const bodies = instances.flatMap(({ parts, transform, id }) =>
    parts.map(({ shape }) => ({
      id,
      toLocal: invert(transform),
      forNormals: cofactors(transform),
      maps: shape.type === "mesh" ? triangleMaps(shape.positions, shape.indices) : undefined,
    })),
  );
  return (origin, direction) => {
    let nearest: Hit | undefined;
    for (const { id, toLocal, forNormals, maps } of bodies) {
      const found: Crossing = (distance, local) => {
        if (distance >= (nearest?.distance ?? Infinity)) return;
        const normal = normalize(transformDirection(forNormals, local));
        nearest = { distance, id, normal: scale(normal, -Math.sign(dot(normal, direction))) };
      };
      const ray = [transformPoint(toLocal, origin), transformDirection(toLocal, direction)] as const;
      if (maps === undefined) crossSphere(...ray, found);
      else crossTriangles(maps, ...ray, found);
    }
    return nearest;
  };
}
