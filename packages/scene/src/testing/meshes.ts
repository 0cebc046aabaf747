import { TRIANGLE } from "./gltf.js";

export const plyHeader = (format: string, vertexExtras = "", faceExtras = "") =>
  `ply\nformat ${format} 1.0\ncomment by hand\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n` +
  `${vertexExtras}element face 1\nproperty list uchar int vertex_indices\n${faceExtras}end_header\n`;

export const TEXT_PLY = `${plyHeader("ascii")}0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n`;

export function binaryPly(order: "little" | "big", newline = "\n"): Buffer {
  const words = (array: Float32Array | Int32Array) =>
    order === "big" ? Buffer.from(array.buffer).swap32() : Buffer.from(array.buffer);
  const header = Buffer.from(plyHeader(`binary_${order}_endian`).replaceAll("\n", newline));
  return Buffer.concat([header, words(Float32Array.from(TRIANGLE)), Buffer.of(3), words(Int32Array.of(0, 1, 2))]);
}

export const TEXT_STL =
  "solid vertex\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1.0e+00 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid vertex\n";

export function binaryStl(title: string, count = 1): Buffer {
  const facet = Buffer.from(Float32Array.from([0, 0, 0, ...TRIANGLE]).buffer);
  return Buffer.concat([
    Buffer.from(title.padEnd(80)),
    Buffer.from(Uint32Array.of(count).buffer),
    facet,
    Buffer.alloc(2),
  ]);
}
