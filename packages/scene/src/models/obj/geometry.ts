import { checkLimit, LIMITS } from "../../limits.js";
import { getOrInsert } from "../../cache.js";
import type { Scanner } from "../../text/scanner.js";
import { List } from "../list.js";
import { triangulate } from "../polygon.js";

/** A corner's `normal` for a flat face. Below it, FLAT - g stands for smoothing group g. */
export const FLAT = -1;

export interface Geometry {
  positions: List<Float64Array>;
  /** As written, for each position up to the last that has one; NaN for those that do not. */
  colors: List<Float32Array>;
  uvs: List<Float32Array>;
  normals: List<Float32Array>;
  /** By material: the position, uv (or -1) and normal of each corner of each triangle. */
  corners: Map<string, List<Int32Array>>;
  hasCurves: boolean;
}

/** Thrown at a face that uses a vertex that has not come yet. */
class ForwardReference extends Error {}

export function readGeometry(scanner: Scanner): Geometry {
  const start = scanner.offset;
  try {
    return readStatements(scanner);
  } catch (error) {
    if (!(error instanceof ForwardReference)) throw error;
  }
  scanner.offset = start;
  const whole = readStatements(scanner, { skipsFaces: true });
  scanner.offset = start;
  return readStatements(scanner, { whole });
}

/** `whole` holds the vertices of the whole file, from an earlier pass. */
function readStatements(
  scanner: Scanner,
  { skipsFaces, whole }: { skipsFaces?: boolean; whole?: Geometry } = {},
): Geometry {
  const geometry: Geometry = {
    positions: new List(Float64Array),
    colors: new List(Float32Array),
    uvs: new List(Float32Array),
    normals: new List(Float32Array),
    corners: new Map(),
    hasCurves: false,
  };
  const { positions, uvs, normals } = geometry;
  const cornersOf = (material: string): List<Int32Array> =>
    getOrInsert(geometry.corners, material, () => new List(Int32Array));
  let corners = cornersOf("");
  let smoothingGroup = 0;
  let triangles = 0;

  for (; scanner.hasMore(); scanner.skipLine()) {
    switch (scanner.word()) {
      case "v":
        for (let axis = 0; axis < 3; axis++) positions.push(nextNumber(scanner));
        if (scanner.hasMoreOnLine()) readColor(scanner, geometry);
        checkLimit(scanner.label, positions.length / 3, "vertices", LIMITS.vertices);
        break;
      case "vt":
        uvs.push(nextNumber(scanner));
        uvs.push(1 - (scanner.hasMoreOnLine() ? scanner.number() : 0));
        break;
      case "vn":
        for (let axis = 0; axis < 3; axis++) normals.push(nextNumber(scanner));
        break;
      case "#MRGB":
        readPolypaint(scanner.restOfLine(), geometry);
        break;
      case "f":
      case "fo":
        if (skipsFaces) break;
        triangles += readFace(scanner, geometry, whole, corners, FLAT - smoothingGroup);
        checkLimit(scanner.label, triangles, "triangles", LIMITS.triangles);
        break;
      case "s": {
        const group = statementText(scanner);
        smoothingGroup = group === "on" ? 1 : Math.abs(parseInt(group, 10) || 0) % 0x7fff_ffff;
        break;
      }
      case "usemtl":
        corners = cornersOf(statementText(scanner));
        break;
      case "surf":
        geometry.hasCurves = true;
    }
  }
  return geometry;
}

/** The rest of the line, without its comment. A # within a name, as in 3ds Max's "Material #25", is kept. */
export function statementText(scanner: Scanner): string {
  return scanner.restOfLine().replace(/\s+#(\s.*)?$/s, "");
}

function nextNumber(scanner: Scanner): number {
  scanner.hasMoreOnLine();
  return scanner.number();
}

/** After a position comes either a weight, which is for curves, or a colour. */
function readColor(scanner: Scanner, { positions, colors }: Geometry): void {
  const extras = [];
  while (extras.length < 3 && scanner.hasMoreOnLine()) extras.push(scanner.number());
  if (extras.length < 3) return;
  while (colors.length < positions.length - 3) colors.push(NaN);
  for (const channel of extras) colors.push(channel);
}

/** ZBrush lists the vertices' colours in comments, as a mask and RGB in hexadecimal. */
function readPolypaint(text: string, { positions, colors }: Geometry): void {
  for (const [i, byte] of Buffer.from(text, "hex").entries()) {
    if (i % 4 > 0 && colors.length < positions.length) colors.push(byte / 255);
  }
}

/** Indices count from 1, or back from the latest of the `count` items so far when negative. */
function resolveIndex(
  scanner: Scanner,
  written: number,
  count: number,
  total: number | undefined,
  statement: string,
): number {
  const index = written < 0 ? count + written : written - 1;
  if (Number.isInteger(index) && index >= 0 && index < (total ?? count)) return index;
  if (total === undefined) throw new ForwardReference();
  throw scanner.error(
    `the face uses ${statement} ${written}, but there are ${written < 0 ? count : total}, counted from 1.`,
  );
}

/** Returns the number of triangles. */
function readFace(
  scanner: Scanner,
  geometry: Geometry,
  whole: Geometry | undefined,
  corners: List<Int32Array>,
  shading: number,
): number {
  const polygon = [];
  const uvsAndNormals = [];
  const { positions, uvs, normals } = geometry;
  while (scanner.hasMoreOnLine()) {
    polygon.push(
      resolveIndex(scanner, scanner.number(), positions.length / 3, whole && whole.positions.length / 3, "v"),
    );
    uvsAndNormals.push(readOptionalIndex(scanner, uvs.length / 2, whole && whole.uvs.length / 2, "vt") ?? -1);
    uvsAndNormals.push(
      readOptionalIndex(scanner, normals.length / 3, whole && whole.normals.length / 3, "vn") ?? shading,
    );
    checkLimit(scanner.label, polygon.length, "corners in a face", LIMITS.polygonCorners);
  }
  if (polygon.length < 3 && scanner.offset >= scanner.bytes.length) throw scanner.error("the last face is cut short.");
  const triangles = triangulate(polygon, (whole ?? geometry).positions.items);
  for (const corner of triangles) {
    corners.push(polygon[corner]);
    corners.push(uvsAndNormals[2 * corner]);
    corners.push(uvsAndNormals[2 * corner + 1]);
  }
  return triangles.length / 3;
}

/** Some exporters write these indices though the file has no such items, and some write 0 for none. */
function readOptionalIndex(
  scanner: Scanner,
  count: number,
  total: number | undefined,
  statement: string,
): number | undefined {
  if (!scanner.slash() || scanner.atBreak()) return undefined;
  const written = scanner.number();
  return written === 0 || total === 0 ? undefined : resolveIndex(scanner, written, count, total, statement);
}
