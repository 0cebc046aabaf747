import type { Mesh } from "@rayfarm/scene/frame";

const known = new WeakMap<Mesh, number>();

/** Vertices are told apart by position alone, since exporters split them along seams and sharp edges. */
export function vertexKeys({ positions }: Mesh): Int32Array {
  const bits = new Int32Array(positions.map((coordinate) => coordinate + 0).buffer);
  const stir = (hash: number, word: number): number => Math.imul(hash ^ (hash >>> 15) ^ word, 0x2c1b3c6d);
  return new Int32Array(bits.length / 3).map((_, i) =>
    stir(stir(stir(stir(1, bits[3 * i]), bits[3 * i + 1]), bits[3 * i + 2]), 0),
  );
}

function measure(mesh: Mesh): number {
  const { positions: p, indices } = mesh;
  const keys = vertexKeys(mesh);
  // Each edge adds a number that its reverse takes away again.
  const edge = (from: number, to: number): number =>
    Math.imul(keys[from] >>> 7, keys[to]) - Math.imul(keys[to] >>> 7, keys[from]);
  let [unmatched, volume] = [0, 0];
  for (let i = 0; i < indices.length; i += 3) {
    unmatched =
      (unmatched +
        edge(indices[i], indices[i + 1]) +
        edge(indices[i + 1], indices[i + 2]) +
        edge(indices[i + 2], indices[i])) |
      0;
    const [a, b, c] = [3 * indices[i], 3 * indices[i + 1], 3 * indices[i + 2]];
    const normalX = (p[b + 1] - p[a + 1]) * (p[c + 2] - p[a + 2]) - (p[b + 2] - p[a + 2]) * (p[c + 1] - p[a + 1]);
    volume += (p[a] + p[b] + p[c] - 3 * p[0]) * normalX;
  }
  return unmatched === 0 ? Math.sign(volume) : 0;
}

/**
 * 1 for a closed mesh whose triangles face outward, −1 if they face inward, and 0 for an open one.
 * It goes by a hash and by the sum over all shells, so a picture's mean must not depend on its being right.
 */
export function closedFacing(mesh: Mesh): number {
  const facing = known.get(mesh) ?? measure(mesh);
  known.set(mesh, facing);
  return facing;
}
