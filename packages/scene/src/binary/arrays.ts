/**
 * A file of named arrays: "RFARRAY1", the length of a JSON list of `[name, "f32" | "u32", count]` as a 32-bit integer,
 * that list padded with spaces to a multiple of four bytes, and the arrays one after another. All is little-endian.
 */
import * as z from "zod/mini";
import { asSceneError, SceneError } from "../error.js";

export type NamedArrays = Map<string, Float32Array | Uint32Array>;

const MAGIC = "RFARRAY1";
const HEADER_START = MAGIC.length + 4;

export function encodeArrays(arrays: NamedArrays): Buffer {
  const list = [...arrays].map(([name, values]) => [
    name,
    values instanceof Float32Array ? "f32" : "u32",
    values.length,
  ]);
  const text = Buffer.from(JSON.stringify(list));
  const header = Buffer.alloc(HEADER_START + 4 * Math.ceil(text.length / 4), " ");
  header.write(MAGIC);
  header.writeUInt32LE(header.length - HEADER_START, MAGIC.length);
  text.copy(header, HEADER_START);
  const bodies = [...arrays.values()].map(({ buffer, byteOffset, byteLength }) =>
    Buffer.from(buffer, byteOffset, byteLength),
  );
  return Buffer.concat([header, ...bodies]);
}

const listSchema = z.array(z.tuple([z.string(), z.enum(["f32", "u32"]), z.int().check(z.gte(0))]));

/** The arrays are views of the file's bytes. */
export function decodeArrays(file: Buffer, label: string): NamedArrays {
  if (file.toString("latin1", 0, MAGIC.length) !== MAGIC) {
    throw new SceneError(`${label} is not a file of arrays, as "rayfarm export" writes them.`);
  }
  try {
    let offset = HEADER_START + file.readUInt32LE(MAGIC.length);
    const list = listSchema.parse(JSON.parse(file.toString("utf8", HEADER_START, offset)));
    const size = list.reduce((sum, [, , count]) => sum + 4 * count, offset);
    if (size !== file.length) throw new Error(`it has ${file.length} bytes and should have ${size}`);
    const { buffer, byteOffset } = file.byteOffset % 4 === 0 ? file : new Uint8Array(file);
    const arrays: NamedArrays = new Map();
    for (const [name, type, count] of list) {
      arrays.set(
        name,
        new (type === "f32" ? Float32Array : Uint32Array)(buffer as ArrayBuffer, byteOffset + offset, count),
      );
      offset += 4 * count;
    }
    return arrays;
  } catch (error) {
    throw asSceneError(`${label} is damaged or cut short`, error);
  }
}
