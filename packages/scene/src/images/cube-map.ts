import type { EnvironmentImage } from "../frame.js";
import { cos, sin } from "../math/index.js";

/**
 * Resamples OpenEXR's cube map, bilinearly, to a latitude-longitude map. Its faces lie one above another in the order
 * +X, -X, +Y, -Y, +Z, -Z, and the centres of their outermost texels lie on the cube's edges.
 */
export function cubeToPanorama(faces: Float32Array, side: number): EnvironmentImage {
  const height = Math.max(2 * side, 128);
  const width = 2 * height;
  const longitudes = Array.from({ length: width }, (_, x) => ((x + 0.5) / width - 0.5) * 2 * Math.PI);
  const [cosines, sines] = [longitudes.map(cos), longitudes.map(sin)];
  const pixels = new Float32Array(3 * width * height);
  for (let row = 0, out = 0; row < height; row++) {
    const fromTop = ((row + 0.5) / height) * Math.PI;
    const [y, ring] = [cos(fromTop), sin(fromTop)];
    for (let i = 0; i < width; i++, out += 3) {
      const [face, right, down] = project(ring * cosines[i], y, ring * sines[i]);
      const [u, v] = [((right + 1) / 2) * (side - 1), ((down + 1) / 2) * (side - 1)];
      for (let corner = 0; corner < 4; corner++) {
        const [texelX, texelY] = [Math.floor(u) + (corner & 1), Math.floor(v) + (corner >> 1)];
        const weight = (1 - Math.abs(u - texelX)) * (1 - Math.abs(v - texelY));
        const at = 3 * ((face * side + texelY) * side + texelX);
        for (let channel = 0; channel < 3 && weight > 0; channel++)
          pixels[out + channel] += weight * faces[at + channel];
      }
    }
  }
  return { width, height, pixels };
}

/** The face that a direction meets, and where on it, from -1 to 1. */
function project(x: number, y: number, z: number): [face: number, right: number, down: number] {
  const major = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
  if (Math.abs(x) === major) return [x > 0 ? 0 : 1, z / x, -y / major];
  if (Math.abs(y) === major) return [y > 0 ? 2 : 3, x / major, -z / y];
  return [z > 0 ? 4 : 5, -x / z, -y / major];
}
