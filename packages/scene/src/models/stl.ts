import { EXPORT_AGAIN, SceneError } from "../error.js";
import { checkLimit, LIMITS } from "../limits.js";
import { Scanner } from "../text/scanner.js";
import { List } from "./list.js";
import { cleanMesh, countingIndices } from "./mesh.js";
import { staticModel, type ModelReader } from "./model.js";
import { recenter } from "./origin.js";
import { PLAIN } from "./pbr.js";
import { triangulate } from "./polygon.js";

const [HEADER_BYTES, FACET_BYTES] = [84, 50];

/** Facets are shaded flat. Their stored normals are often zero or wrong, so the corners' order decides. */
export const readStl: ModelReader = async (bytes, { name, assets }) => ({
  isZUp: true,
  async load() {
    const label = assets.label(name);
    const warn = (problem: string): void => assets.warn(`${label}: ${problem}`);
    const written = isText(bytes) ? readText(new Scanner(bytes, label), warn) : readBinary(bytes, label);
    const origin = recenter(written);
    const positions = written instanceof Float32Array ? written : new Float32Array(written);
    const mesh = { type: "mesh", positions, indices: countingIndices(positions.length / 3) } as const;
    return staticModel([{ shape: cleanMesh(mesh, warn), material: PLAIN }], origin);
  },
});

/** Many binary files start with "solid" too, but their facet count or first facet has a byte below a tab. */
function isText(bytes: Buffer): boolean {
  const start = bytes.toString("utf8", 0, 1024);
  return (
    /^\s*solid|\bfacet\s+normal/i.test(start) &&
    !bytes.subarray(HEADER_BYTES - 1, HEADER_BYTES + FACET_BYTES).some((byte) => byte < 9)
  );
}

function readBinary(bytes: Buffer, label: string): Float32Array {
  const stated = bytes.length < HEADER_BYTES ? Infinity : bytes.readUInt32LE(HEADER_BYTES - 4);
  const room = (bytes.length - HEADER_BYTES) / FACET_BYTES;
  // Programs that stream their facets never come back to write the count.
  const count = (stated === 0 || stated === 0xffff_ffff) && Number.isInteger(room) ? room : stated;
  if (count > room) {
    throw new SceneError(
      `${label} is cut short, or is not STL: it is too small for the facets that it counts. ${EXPORT_AGAIN}`,
    );
  }
  checkLimit(label, count, "triangles", LIMITS.triangles);
  const view = new DataView(bytes.buffer, bytes.byteOffset + HEADER_BYTES);
  const positions = new Float32Array(count * 9);
  for (let facet = 0; facet < count; facet++) {
    for (let i = 0; i < 9; i++) positions[facet * 9 + i] = view.getFloat32(facet * FACET_BYTES + 12 + 4 * i, true);
  }
  return positions;
}

function readText(scanner: Scanner, warn: (problem: string) => void): Float64Array {
  const positions = new List(Float64Array);
  const loop = new List(Float64Array);
  let keyword = "";
  let isOpen = false;
  while (scanner.hasMore()) {
    keyword = scanner.word().toLowerCase();
    if (keyword === "vertex") {
      for (let axis = 0; axis < 3; axis++) {
        scanner.hasMore();
        loop.push(scanner.number());
      }
    } else if (keyword === "endloop" || (keyword === "endfacet" && loop.length > 0)) {
      if (loop.length < 9) throw scanner.error("a facet should have three vertices.");
      checkLimit(scanner.label, loop.length / 3, "corners in a facet", LIMITS.polygonCorners);
      // Some CAD programs write whole polygons.
      const corners = loop.length === 9 ? [0, 1, 2] : [...countingIndices(loop.length / 3)];
      for (const corner of triangulate(corners, loop.items)) {
        for (let axis = 0; axis < 3; axis++) positions.push(loop.items[3 * corner + axis]);
      }
      loop.length = 0;
    } else if (keyword === "solid" || keyword === "endsolid" || keyword === "end") {
      isOpen = keyword === "solid";
      skipName(scanner);
    }
  }
  if (loop.length > 0 || (isOpen && keyword !== "endfacet"))
    throw scanner.error("the last facet does not end. Is the file cut short?");
  if (isOpen) warn('there is no "endsolid", so it may be cut short.');
  return positions.items.subarray(0, positions.length);
}

/** A name may hold any word. It ends with its line, or at a facet in a file that is all one line. */
function skipName(scanner: Scanner): void {
  const start = scanner.offset;
  scanner.skipLine();
  const facet = scanner.bytes
    .toString("latin1", start, Math.min(scanner.offset, start + 1024))
    .search(/\sfacet\s+normal\s/i);
  if (facet >= 0) scanner.offset = start + facet;
}
