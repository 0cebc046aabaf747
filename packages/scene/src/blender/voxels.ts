/** Smoke domains and volume objects. Each becomes a box, with a copy of its material that reads the object's grids. */
import type { Matrix, Mesh, Vector } from "../frame.js";
import { NODE_TYPES, type NodeType } from "../graph/index.js";
import type { GraphEntry, NodeEntry } from "../graph/schema.js";
import {
  add,
  determinant,
  length,
  multiply,
  scale,
  scaling,
  subtract,
  transformDirection,
  transformPoint,
  translation,
} from "../math/index.js";
import { encodeGrid } from "../voxels/file.js";
import { indexBounds, leavesOfBox, type SparseGrid } from "../voxels/grid.js";
import { openVdb } from "../voxels/vdb.js";
import type { Store } from "./cache.js";
import type { VoxelDump } from "./dump.js";
import type { Findings } from "./findings.js";
import type { ExportedMaterial } from "./materials.js";
import { type Blobs, floatsOf } from "./session.js";

/** Smoke's colour comes multiplied by its density, which is kept under this name. */
const COLOR_ALPHA = "color\nalpha";

function smokeGrids(dump: VoxelDump & { kind: "smoke" }, blobs: Blobs): Map<string, SparseGrid> {
  const [center, half] = dump.texture_space;
  const grids = new Map<string, SparseGrid>();
  for (const [name, blob] of Object.entries(dump.grids)) {
    const values = floatsOf(blobs, blob);
    const stride = name === "color" ? 4 : name === "velocity" ? 3 : 1;
    // With noise, most grids are finer than the domain.
    const [x, y, z] = dump.resolution;
    const size = scale(dump.resolution, Math.round(Math.cbrt(values.length / (stride * x * y * z))));
    const voxel = scaling([(2 * half[0]) / size[0], (2 * half[1]) / size[1], (2 * half[2]) / size[2]]);
    const toObject = multiply(multiply(translation(subtract(center, half)), voxel), translation([0.5, 0.5, 0.5]));
    const gridOf = (channels: 1 | 3, first: number): SparseGrid => ({
      channels,
      toObject,
      leaves: leavesOfBox(size, channels, (index, channel) => values[index * stride + first + channel]),
    });
    grids.set(name, gridOf(stride === 1 ? 1 : 3, 0));
    if (stride === 4) grids.set(COLOR_ALPHA, gridOf(1, 3));
  }
  return grids;
}

function volumeGrids(file: Buffer, wanted: readonly string[], label: string): Map<string, SparseGrid> {
  return new Map([...openVdb(file, label)].flatMap(([name, read]) => (wanted.includes(name) ? [[name, read()]] : [])));
}

const cornersOf = (low: Vector, high: Vector): Vector[] =>
  [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [
    (bits & 1 ? high : low)[0],
    (bits & 2 ? high : low)[1],
    (bits & 4 ? high : low)[2],
  ]);

const BOX_TRIANGLES = [
  0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5,
];

/** In voxels. Blending reaches one; the rest keeps the box's faces off a floor that the grid is aligned with. */
const MARGIN: Vector = [1.1, 1.1, 1.1];

/** A smoke domain keeps its own box, which its generated coordinates span. */
function boxAround(dump: VoxelDump, grids: Iterable<SparseGrid>): Mesh | undefined {
  const points = [...grids].flatMap((grid) => {
    const bounds = indexBounds(grid);
    const corners = bounds ? cornersOf(subtract(bounds[0], MARGIN), add(bounds[1], MARGIN)) : [];
    return corners.map((corner) => transformPoint(grid.toObject, corner));
  });
  if (points.length === 0) return undefined;
  const extreme = (pick: typeof Math.min): Vector => {
    const [x, y, z] = [0, 1, 2].map((axis) => pick(...points.map((point) => point[axis])));
    return [x, y, z];
  };
  const corners =
    dump.kind === "smoke"
      ? cornersOf(subtract(...dump.texture_space), add(...dump.texture_space))
      : cornersOf(extreme(Math.min), extreme(Math.max));
  return { type: "mesh", positions: Float32Array.from(corners.flat()), indices: Uint32Array.from(BOX_TRIANGLES) };
}

/** The inputs that a volume's density scales. */
const DENSITY_INPUTS: Record<string, string[] | undefined> = {
  emission: ["strength"],
  "volume-absorption": ["density"],
  "volume-scatter": ["density"],
  "volume-coefficients": ["absorptionCoefficients", "scatterCoefficients", "emissionCoefficients"],
  "volume-principled": ["density", "emissionStrength", "blackbodyTint"],
};

/** `files` holds each grid's by its name. Like Cycles, it leaves out the surface. */
function readingGrids(
  { entry, gridInputs }: ExportedMaterial,
  files: Map<string, string>,
  density: number,
): GraphEntry {
  const nodes: Record<string, NodeEntry> = structuredClone(entry.nodes);
  const added = (node: NodeEntry): string => {
    const name = `voxels ${Object.keys(nodes).length}`;
    nodes[name] = node;
    return name;
  };
  const position = `${added({ type: "tex-coord" })}.object`;
  const lookUps = new Map<string, string>();
  const lookUp = (grid: string): string => {
    const name =
      lookUps.get(grid) ?? added({ type: "voxel-grid", file: files.get(grid), fit: false, vector: position });
    lookUps.set(grid, name);
    return name;
  };
  const outputOf = (grid: string, output: string): unknown => {
    if (output === "alpha") return 1;
    if (grid !== "color" || !files.has(COLOR_ALPHA)) return `${lookUp(grid)}.${output === "fac" ? "fac" : "color"}`;
    return added({
      type: "vector-math",
      operation: "divide",
      vector: `${lookUp(grid)}.color`,
      vector001: lookUp(COLOR_ALPHA),
    });
  };
  const multiplyInput = (node: NodeEntry, key: string, factor: unknown): void => {
    const { type, preset }: NodeType["inputs"][string] = NODE_TYPES[node.type].inputs[key];
    const own = node[key] ?? preset;
    if (own === 0) return;
    node[key] =
      type === "float"
        ? added({ type: "math", operation: "multiply", value: own, value001: factor })
        : added({ type: "vector-math", operation: "multiply", vector: own, vector001: factor });
  };

  for (const name of Object.keys(entry.nodes)) {
    const node = nodes[name];
    for (const key of Object.keys(NODE_TYPES[node.type].inputs)) {
      const [source, output] = typeof node[key] === "string" ? node[key].split(".") : [];
      const from = entry.nodes[source] as NodeEntry | undefined;
      const grid =
        from?.type === "attribute" && from.attributeType === "geometry" ? (from.attributeName as string) : "";
      if (files.has(grid)) node[key] = outputOf(grid, output);
    }
    for (const [key, grid] of Object.entries(gridInputs.get(name) ?? {}))
      if (files.has(grid)) multiplyInput(node, key, outputOf(grid, key === "color" ? "color" : "fac"));
    if (density !== 1) for (const key of DENSITY_INPUTS[node.type] ?? []) multiplyInput(node, key, density);
  }
  return { ...entry, nodes, surface: undefined, displacement: undefined };
}

export interface VoxelObject {
  name: string;
  dump: VoxelDump;
  material: ExportedMaterial;
  transform: Matrix;
}

/** Nothing if there is nothing to see. */
export function exportVoxels(
  { name, dump, material, transform }: VoxelObject,
  { blobs, store, findings }: { blobs: Blobs; store: Store; findings: Pick<Findings, "warn" | "depend"> },
): { box: Mesh; entry: GraphEntry } | undefined {
  const about = `the ${dump.kind} of the object "${name}"`;
  for (const file of dump.files) findings.depend(file, dump.kind === "volume" ? about : undefined);
  if (dump.problem !== null) findings.warn(`The ${dump.kind} of the object "${name}" is left out: ${dump.problem}.`);
  if (dump.problem !== null || material.entry.volume === undefined || determinant(transform) === 0) return undefined;

  const wanted = ["density", ...material.needs.attributes];
  const grids =
    dump.kind === "smoke"
      ? smokeGrids(dump, blobs)
      : dump.vdb === null
        ? new Map<string, SparseGrid>()
        : volumeGrids(blobs.bytes(dump.vdb), wanted, about);
  const box = boxAround(dump, grids.values());
  if (box === undefined) return undefined;
  const files = new Map([...grids].map(([grid, voxels]) => [grid, store.put(encodeGrid(voxels), ".bin")]));
  // A density in the object's space stays as opaque when the object is scaled.
  const isRelative = dump.kind === "volume" && dump.object_space;
  const density = isRelative ? Math.sqrt(3) / length(transformDirection(transform, [1, 1, 1])) : 1;
  return { box, entry: readingGrids(material, files, Math.fround(density)) };
}
