import { SceneError } from "../error.js";
import { checkLimit, LIMITS } from "../limits.js";
import { Scanner } from "../text/scanner.js";
import { List } from "./list.js";
import { cleanMesh, countingIndices } from "./mesh.js";
import { staticModel, type ModelReader } from "./model.js";
import { PLAIN } from "./pbr.js";

const [HEADER_BYTES, FACET_BYTES] = [84, 50];

/** Facets are shaded flat. Their stored normals are often zero or wrong, so the corners' order decides. */
export const readStl: ModelReader = async (bytes, { name, assets }) => ({
  isZUp: true,
  async load() {
    const label = assets.label(name);
    const positions = isText(bytes) ? readText(new Scanner(bytes, label)) : readBinary(bytes, label);
    const mesh = { type: "mesh", positions, indices: countingIndices(positions.length / 3) } as const;
    return staticModel([{ shape: cleanMesh(mesh, (problem) => assets.warn(`${label}: ${problem}`)), material: PLAIN }]);
  },
});

/** Many binary files start with "solid" too, but the facet count of one within the limits has a byte below a tab. */
function isText(bytes: Buffer): boolean {
  return /^\s*solid/i.test(bytes.toString("utf8", 0, 80)) && !(bytes[HEADER_BYTES - 1] < 9);
}

function readBinary(bytes: Buffer, label: string): Float32Array {
  const count = bytes.length < HEADER_BYTES ? Infinity : bytes.readUInt32LE(HEADER_BYTES - 4);
  if (bytes.length < HEADER_BYTES + count * FACET_BYTES) {
    throw new SceneError(`${label} is cut short, or is not STL: it is too small for the facets that it counts.`);
  }
  checkLimit(label, count, "triangles", LIMITS.triangles);
  const view = new DataView(bytes.buffer, bytes.byteOffset + HEADER_BYTES);
  const positions = new Float32Array(count * 9);
  for (let facet = 0; facet < count; facet++) {
    for (let i = 0; i < 9; i++) positions[facet * 9 + i] = view.getFloat32(facet * FACET_BYTES + 12 + 4 * i, true);
  }
  return positions;
}

function readText(scanner: Scanner): Float32Array {
  const positions = new List(Float32Array);
  let keyword = "";
  let isOpen = false;
  while (scanner.hasMore()) {
    keyword = scanner.word().toLowerCase();
    if (keyword === "vertex") {
      for (let axis = 0; axis < 3; axis++) {
        scanner.hasMore();
        positions.push(scanner.number());
      }
    } else if (keyword === "endloop" && positions.length % 9 !== 0) {
      throw scanner.error("a facet should have three vertices.");
    } else if (keyword === "solid" || keyword === "endsolid") {
      isOpen = keyword === "solid";
      scanner.skipLine();
    }
  }
  if (isOpen || positions.length % 9 !== 0) throw scanner.error('there is no "endsolid". Is the file cut short?');
  return positions.toArray();
}
