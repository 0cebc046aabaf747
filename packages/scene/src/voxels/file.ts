/** A grid from an OpenVDB file, or from a file of arrays, as `rayfarm export` writes it. */
import { decodeArrays, encodeArrays } from "../binary/arrays.js";
import { SceneError } from "../error.js";
import { determinant } from "../math/index.js";
import { quote, refuseLfsPointer, suggest } from "../text/text.js";
import { type Leaf, LEAF_SIDE, LEAF_VOXELS, type SparseGrid } from "./grid.js";
import { isVdb, openVdb } from "./vdb.js";

export function encodeGrid({ channels, toObject, leaves }: SparseGrid): Buffer {
  const values = new Float32Array(leaves.length * LEAF_VOXELS * channels);
  leaves.forEach((leaf, index) => values.set(leaf.values, index * leaf.values.length));
  const origins = Float32Array.from(leaves.flatMap(({ origin }) => origin));
  return encodeArrays(new Map(Object.entries({ matrix: Float32Array.from(toObject), origins, values })));
}

function decodeGrid(file: Buffer, label: string): SparseGrid {
  const arrays = decodeArrays(file, label);
  const [matrix, origins, values] = ["matrix", "origins", "values"].map((name) => arrays.get(name));
  const count = (origins?.length ?? 0) / 3;
  const channels = values?.length === count * LEAF_VOXELS ? 1 : 3;
  const size = channels * LEAF_VOXELS;
  const fits = values instanceof Float32Array && values.length === count * size && Number.isInteger(count);
  if (!fits || matrix?.length !== 12 || origins?.every((index) => index % LEAF_SIDE === 0) !== true)
    throw new SceneError(`${label} holds no voxel grid.`);
  const leafAt = (_: unknown, i: number): Leaf => ({
    origin: [origins[3 * i], origins[3 * i + 1], origins[3 * i + 2]],
    values: values.subarray(i * size, (i + 1) * size),
  });
  return { channels, toObject: [...matrix], leaves: Array.from({ length: count }, leafAt) };
}

function chooseGrid(file: Buffer, name: string, label: string): SparseGrid {
  if (file.toString("latin1", 0, 7) === "RFARRAY") return decodeGrid(file, label);
  refuseLfsPointer(file, label);
  if (!isVdb(file)) throw new SceneError(`${label} is not an OpenVDB file.`);
  const grids = openVdb(file, label);
  const names = [...grids.keys()];
  const read = name === "" ? (grids.get("density") ?? grids.get(names[0])) : grids.get(name);
  if (read !== undefined) return read();
  if (names.length === 0) throw new SceneError(`${label} holds no grid.`);
  throw new SceneError(`${label} has no grid ${quote(name)}. ${suggest(name, names)}`);
}

/** With no `name`, it is the density, or else the first. */
export function readGrid(file: Buffer, name: string, label: string): SparseGrid {
  const grid = chooseGrid(file, name, label);
  const volume = Math.abs(determinant(grid.toObject));
  if (!(volume > 0 && grid.toObject.every(Number.isFinite))) throw new SceneError(`${label}: its voxels have no size.`);
  return grid;
}
