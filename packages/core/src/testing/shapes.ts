import type { Mesh, Sphere, Vector } from "@rayfarm/scene/frame";
import { normalize } from "@rayfarm/scene/math";

export const SPHERE: Sphere = { type: "sphere" };

/** Without `indices`, each three points are a triangle. */
export function meshOf(points: readonly Vector[], indices = [...points.keys()]): Mesh {
  return { type: "mesh", positions: Float32Array.from(points.flat()), indices: Uint32Array.from(indices) };
}

export function pointsOf({ positions }: Mesh): Vector[] {
  return Array.from({ length: positions.length / 3 }, (_, i) => [0, 1, 2].map((k) => positions[3 * i + k]) as never);
}

/** From -1 to 1 in x and y, facing +z. Seen from there with +y up, it shows an image upright. */
export const SQUARE: Mesh = {
  type: "mesh",
  positions: Float32Array.of(-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0),
  indices: Uint32Array.of(0, 1, 2, 0, 2, 3),
  uv0: Float32Array.of(0, 1, 1, 1, 1, 0, 0, 0),
};

/** The closed cube from -1 to 1, with `cuts` squared squares to a face, each vertex moved by `warp`. */
export function cube(cuts = 1, warp = (point: Vector) => point): Mesh {
  const points: Vector[] = [];
  const indices: number[] = [];
  for (let face = 0; face < 6; face++) {
    const [axis, side] = [face >> 1, face % 2 === 0 ? 1 : -1];
    for (let row = 0; row <= cuts; row++) {
      for (let column = 0; column <= cuts; column++) {
        const turned = [side, (side * (2 * column - cuts)) / cuts, (2 * row - cuts) / cuts];
        const corner = points.push(warp([turned[(3 - axis) % 3], turned[(4 - axis) % 3], turned[(5 - axis) % 3]])) - 1;
        const below = corner - cuts - 1;
        if (row > 0 && column > 0) indices.push(below - 1, below, corner, below - 1, corner, corner - 1);
      }
    }
  }
  return meshOf(points, indices);
}

/** A closed mesh with its vertices on the unit sphere, flat-shaded. */
export const facetedBall = (cuts: number): Mesh => cube(cuts, normalize);

export function smoothBall(cuts: number): Mesh {
  const mesh = facetedBall(cuts);
  return { ...mesh, normals: mesh.positions };
}

/** Numbers in [0, 1), and vectors within ±`reach`, the same for each seed. */
export function randomSource(seed: number) {
  let state = seed;
  const number = () => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff;
  const vector = (reach = 1): Vector => [0, 1, 2].map(() => (2 * number() - 1) * reach) as never;
  return { number, vector };
}
