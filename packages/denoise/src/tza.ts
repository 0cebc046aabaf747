/** Open Image Denoise's tensor archives, version 2. The build has checked the files' hashes, so they are trusted. */
import { halfValue } from "@rayfarm/image";

export interface StoredTensor {
  shape: number[];
  values: Float32Array;
}

/** By name. Filters have the shape outputs × inputs × rows × columns, and every number is a 16-bit float. */
export function readTza(file: Buffer): Record<string, StoredTensor> {
  let at = Number(file.readBigUInt64LE(4));
  const take = (bytes: number): Buffer => file.subarray(at, (at += bytes));
  const entries = Array.from({ length: take(4).readUInt32LE() }, () => {
    const name = take(take(2).readUInt16LE()).toString();
    const shape = Array.from({ length: take(1)[0] }, () => take(4).readUInt32LE());
    // A letter for each dimension, and one for the numbers' type.
    take(shape.length + 1);
    const start = Number(take(8).readBigUInt64LE());
    const values = new Float32Array(shape.reduce((count, side) => count * side));
    for (let i = 0; i < values.length; i++) values[i] = halfValue(file.readUInt16LE(start + 2 * i));
    return [name, { shape, values }] as const;
  });
  return Object.fromEntries(entries);
}
