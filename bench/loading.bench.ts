import { openScene, storedFiles } from "@rayfarm/scene";
import { GltfBuilder } from "../packages/scene/src/testing/gltf.js";
import { hdr } from "../packages/scene/src/testing/pictures.js";
import type { Benchmark } from "./benchmark.js";

/** A rippled sheet of about this many triangles. */
function sheet(triangles: number): { positions: Float32Array; indices: Uint32Array } {
  const side = Math.round(Math.sqrt(triangles / 2)) + 1;
  const positions = new Float32Array(3 * side * side);
  const indices = new Uint32Array(6 * (side - 1) * (side - 1));
  for (let vertex = 0, out = 0; vertex < side * side; vertex++) {
    const [x, z] = [vertex % side, Math.floor(vertex / side)];
    positions.set([x / side, Math.sin(x + z) / side, z / side], 3 * vertex);
    if (x === 0 || z === 0) continue;
    indices.set([vertex, vertex - side, vertex - 1, vertex - 1, vertex - side, vertex - side - 1], out);
    out += 6;
  }
  return { positions, indices };
}

const raw = ({ buffer }: Float32Array | Uint32Array): Buffer => Buffer.from(buffer);

function lines(count: number, line: (index: number) => string): Buffer {
  const batches = [];
  for (let start = 0; start < count; start += 10_000) {
    const batch = Array.from({ length: Math.min(10_000, count - start) }, (_, i) => `${line(start + i)}\n`);
    batches.push(Buffer.from(batch.join("")));
  }
  return Buffer.concat(batches);
}

const triple = (values: ArrayLike<number>, i: number, show: (value: number) => string | number): string =>
  `${show(values[3 * i])} ${show(values[3 * i + 1])} ${show(values[3 * i + 2])}`;
const decimal = (value: number): string => value.toFixed(6);

const spheres = (count: number): object[] =>
  Array.from({ length: count }, (_, i) => ({ type: "sphere", center: [i % 100, 0, i / 100], radius: 0.4 }));

/** By file name: what is counted, how many is usual, and the file. */
const INPUTS: Record<string, [unit: string, usual: number, make: (count: number) => Buffer]> = {
  "mesh.glb": [
    "triangles",
    1e6,
    (count) => {
      const { positions, indices } = sheet(count);
      const builder = new GltfBuilder();
      const primitive = {
        attributes: { POSITION: builder.accessor("VEC3", positions) },
        indices: builder.accessor("SCALAR", indices),
      };
      return builder.glb({ meshes: [{ primitives: [primitive] }] });
    },
  ],
  "nodes.glb": [
    "instances",
    1e4,
    (count) =>
      new GltfBuilder().glb({
        nodes: Array.from({ length: count }, (_, i) => ({ mesh: 0, translation: [i % 100, 0, i / 100] })),
      }),
  ],
  "mesh.obj": [
    "triangles",
    2e5,
    (count) => {
      const { positions, indices } = sheet(count);
      const vertices = lines(positions.length / 3, (i) => `v ${triple(positions, i, decimal)}`);
      return Buffer.concat([
        vertices,
        lines(indices.length / 3, (i) => `f ${triple(indices, i, (index) => index + 1)}`),
      ]);
    },
  ],
  "mesh.ply": [
    "triangles",
    1e6,
    (count) => {
      const { positions, indices } = sheet(count);
      const header =
        `ply\nformat binary_little_endian 1.0\nelement vertex ${positions.length / 3}\n` +
        `property float x\nproperty float y\nproperty float z\nelement face ${indices.length / 3}\n` +
        "property list uint uint vertex_indices\nend_header\n";
      const faces = new Uint32Array((indices.length / 3) * 4).map((_, i) => (i % 4 ? indices[i - (i >> 2) - 1] : 3));
      return Buffer.concat([Buffer.from(header), raw(positions), raw(faces)]);
    },
  ],
  "mesh.stl": [
    "triangles",
    2e5,
    (count) => {
      const { positions, indices } = sheet(count);
      const bytes = Buffer.alloc(84 + (50 * indices.length) / 3);
      bytes.writeUInt32LE(indices.length / 3, 80);
      const from = raw(positions);
      indices.forEach((vertex, i) =>
        from.copy(bytes, 96 + 50 * Math.floor(i / 3) + 12 * (i % 3), 12 * vertex, 12 * vertex + 12),
      );
      return bytes;
    },
  ],
  "scene.json": ["objects", 1e4, (count) => Buffer.from(JSON.stringify({ objects: spheres(count) }))],
  "scene.yaml": [
    "objects",
    1e3,
    (count) =>
      Buffer.from(
        `objects:\n${spheres(count)
          .map((one) => `- ${JSON.stringify(one)}\n`)
          .join("")}`,
      ),
  ],
  "sky.hdr": [
    "pixels",
    2 ** 21,
    (count) => {
      const height = Math.round(Math.sqrt(count / 2));
      return Buffer.concat([hdr(`-Y ${height} +X ${2 * height}`, []), Buffer.alloc(8 * height * height, 130)]);
    },
  ],
};

export default {
  description: "Loading each input format from memory and framing it, at a usual size and ten times that",
  async run({ quick }) {
    for (const [name, [unit, usual, make]] of Object.entries(INPUTS)) {
      for (const count of quick ? [usual / 100] : [usual, 10 * usual]) {
        const bytes = make(count);
        const isSky = name.endsWith(".hdr");
        const files = storedFiles([name, "empty.json"], async (asked) => (asked === name ? bytes : Buffer.from("{}")));
        const start = process.cpuUsage();
        await openScene({ entry: isSky ? "empty.json" : name, files, overrides: isSky ? { environment: name } : {} });
        const { user, system } = process.cpuUsage(start);
        const size = `${Math.round(count).toLocaleString("en-US").padStart(12)} ${unit.padEnd(10)}`;
        console.log(`${name.padEnd(12)}${size}${((user + system) / 1e6).toFixed(2).padStart(6)} CPU s`);
      }
    }
  },
} satisfies Benchmark;
