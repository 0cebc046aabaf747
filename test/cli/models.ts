// Generated inputs in every format, for tests and benchmarks.
import { Document, NodeIO } from "@gltf-transform/core";

export interface Mesh {
  vertices: number[][];
  triangles: number[][];
}

/** A rippled ring of about this many triangles. */
export function torus(triangleCount: number): Mesh {
  const steps = Math.max(3, Math.round(Math.sqrt(triangleCount / 2)));
  const at = (i: number, j: number) => (i % steps) * steps + (j % steps);
  const mesh: Mesh = { vertices: [], triangles: [] };
  for (let i = 0; i < steps; i++) {
    for (let j = 0; j < steps; j++) {
      const [u, v] = [i, j].map((step) => (2 * Math.PI * step) / steps);
      const tube = 0.35 + 0.05 * Math.sin(5 * u);
      const reach = 1 + tube * Math.cos(v);
      mesh.vertices.push([reach * Math.cos(u), reach * Math.sin(u), tube * Math.sin(v)].map(Math.fround));
      mesh.triangles.push([at(i, j), at(i + 1, j), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i, j + 1)]);
    }
  }
  return mesh;
}

/** With `seconds`, it makes a quarter turn in that time. */
export async function glb(mesh: Mesh, { color = [0.8, 0.3, 0.1], seconds = 0 } = {}): Promise<Uint8Array> {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type: "SCALAR" | "VEC3" | "VEC4", array: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>) =>
    document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const [r, g, b] = color;
  const primitive = document
    .createPrimitive()
    .setAttribute("POSITION", accessor("VEC3", Float32Array.from(mesh.vertices.flat())))
    .setIndices(accessor("SCALAR", Uint32Array.from(mesh.triangles.flat())))
    .setMaterial(document.createMaterial().setBaseColorFactor([r, g, b, 1]).setMetallicFactor(0));
  const node = document.createNode().setMesh(document.createMesh().addPrimitive(primitive));
  document.createScene().addChild(node);
  if (seconds > 0) {
    const sampler = document
      .createAnimationSampler()
      .setInput(accessor("SCALAR", Float32Array.of(0, seconds)))
      .setOutput(accessor("VEC4", Float32Array.of(0, 0, 0, 1, 0, Math.SQRT1_2, 0, Math.SQRT1_2)));
    const channel = document.createAnimationChannel().setTargetNode(node).setTargetPath("rotation").setSampler(sampler);
    document.createAnimation().addSampler(sampler).addChannel(channel);
  }
  return new NodeIO().writeBinary(document);
}

export async function gltf(mesh: Mesh): Promise<string> {
  const io = new NodeIO();
  const { json, resources } = await io.writeJSON(await io.readBinary(await glb(mesh)));
  for (const buffer of json.buffers!) {
    buffer.uri = `data:application/octet-stream;base64,${Buffer.from(resources[buffer.uri!]).toString("base64")}`;
  }
  return JSON.stringify(json);
}

const digits = (vertex: number[]) => vertex.map((value) => value.toFixed(6)).join(" ");

export function obj({ vertices, triangles }: Mesh): string {
  const faces = triangles.map((corners) => `f ${corners.map((index) => index + 1).join(" ")}\n`);
  return vertices.map((vertex) => `v ${digits(vertex)}\n`).join("") + faces.join("");
}

export function ply({ vertices, triangles }: Mesh): Buffer {
  const header =
    `ply\nformat binary_little_endian 1.0\nelement vertex ${vertices.length}\n` +
    "property float x\nproperty float y\nproperty float z\n" +
    `element face ${triangles.length}\nproperty list uchar int vertex_indices\nend_header\n`;
  const faces = Buffer.alloc(13 * triangles.length, 3);
  triangles.forEach((corners, i) => corners.forEach((index, c) => faces.writeInt32LE(index, 13 * i + 1 + 4 * c)));
  return Buffer.concat([Buffer.from(header), Buffer.from(Float32Array.from(vertices.flat()).buffer), faces]);
}

export function stl({ vertices, triangles }: Mesh): Buffer {
  const file = Buffer.alloc(84 + 50 * triangles.length);
  file.writeUInt32LE(triangles.length, 80);
  triangles.forEach((corners, i) => {
    corners.flatMap((index) => vertices[index]).forEach((value, n) => file.writeFloatLE(value, 96 + 50 * i + 4 * n));
  });
  return file;
}

/** An evenly lit sky, as a Radiance picture. */
export function hdr(): Buffer {
  const pixels = Array.from({ length: 8 }, () => [100, 120, 160, 128]).flat();
  return Buffer.concat([Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"), Buffer.from(pixels)]);
}

/** A scene file with a moving ball, of a size that is not whole cells. */
export function ballScene(changes: object = {}) {
  const keyframes = [
    { frame: 1, translate: [-1, 0, 0] },
    { frame: 4, translate: [1, 0, 0] },
  ];
  return {
    render: { width: 45, height: 30, samples: 4, maxBounces: 3 },
    camera: { position: [0, 2, 6], lookAt: [0, 0.7, 0] },
    environment: { type: "gradient", bottom: 0.2, top: [0.5, 0.7, 1] },
    objects: [
      { type: "quad", scale: 8, material: { type: "lambertian", color: 0.6 } },
      { type: "sphere", center: [0, 1, 0], keyframes, material: { type: "pbr", color: "#c05030", metallic: 0 } },
    ],
    lights: [{ type: "point", position: [2, 5, 3], intensity: 40 }],
    ...changes,
  };
}
