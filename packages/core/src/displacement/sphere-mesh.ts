/** A sphere has no vertices to move, so a mesh takes its place. */
import type { Mesh } from "@rayfarm/scene/frame";
import { cosDegrees, sinDegrees } from "@rayfarm/scene/math";

const [RINGS, SPOKES] = [16, 32];

/** With the UVs of a `Sphere`. */
export function sphereMesh(): Mesh {
  const [positions, uvs, indices]: number[][] = [[], [], []];
  for (let ring = 0; ring <= RINGS; ring++) {
    const radius = ring % RINGS === 0 ? 0 : sinDegrees((180 * ring) / RINGS);
    for (let spoke = 0; spoke <= SPOKES; spoke++) {
      const longitude = (360 * (spoke % SPOKES)) / SPOKES - 180;
      positions.push(radius * cosDegrees(longitude), cosDegrees((180 * ring) / RINGS), radius * sinDegrees(longitude));
      uvs.push(spoke / SPOKES, ring / RINGS);
      if (ring === 0 || spoke === 0) continue;
      const [here, above] = [ring * (SPOKES + 1) + spoke, (ring - 1) * (SPOKES + 1) + spoke];
      if (ring > 1) indices.push(above - 1, above, here);
      if (ring < RINGS) indices.push(above - 1, here, here - 1);
    }
  }
  return {
    type: "mesh",
    positions: Float32Array.from(positions),
    uv0: Float32Array.from(uvs),
    indices: Uint32Array.from(indices),
  };
}

/** Puts the vertices that dicing has added onto the sphere. */
export function rounded(mesh: Mesh): Mesh {
  const positions = mesh.positions.slice();
  for (let i = 0; i < positions.length; i += 3) {
    const [x, y, z] = [positions[i], positions[i + 1], positions[i + 2]];
    const radius = Math.sqrt(x * x + y * y + z * z);
    for (let axis = 0; axis < 3; axis++) positions[i + axis] /= radius;
  }
  return { ...mesh, positions, normals: positions };
}
