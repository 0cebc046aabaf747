import { SceneError } from "../../error.js";
import { checkLimit, LIMITS } from "../../limits.js";
import type { Scanner } from "../../text/scanner.js";
import { List } from "../list.js";
import type { Header, Property, ScalarType } from "./header.js";

/** One property of all the items of an element. Lists lie end to end. */
export interface Column {
  property: Property;
  values: List<Float64Array>;
  lengths: List<Uint32Array>;
}

/** The columns that `isWanted`, by names such as `vertex.x`. */
export function readElements(
  scanner: Scanner,
  header: Header,
  isWanted: (name: string) => boolean,
): Map<string, Column> {
  const { bytes, label } = scanner;
  const next =
    header.format === "ascii" ? textReader(scanner) : binaryReader(scanner, header.format.includes("little"));
  const wanted = new Map<string, Column>();
  for (const { name, count, properties } of header.elements) {
    if (properties.length === 0) continue;
    if (count * properties.length > bytes.length - scanner.offset) {
      throw new SceneError(`${label} is cut short: it is too small for the ${count} ${name} items that it counts.`);
    }
    checkLimit(label, count, `${name} items`, name === "vertex" ? LIMITS.vertices : LIMITS.triangles);
    const columns = properties.map((property) => {
      if (!isWanted(`${name}.${property.name}`)) return undefined;
      const column = { property, values: new List(Float64Array), lengths: new List(Uint32Array) };
      wanted.set(`${name}.${property.name}`, column);
      return column;
    });
    for (let item = 0; item < count; item++) {
      for (let i = 0; i < properties.length; i++) {
        const { type, lengthType } = properties[i];
        const column = columns[i];
        const length = lengthType ? next(lengthType) : 1;
        if (lengthType) {
          if (!Number.isInteger(length) || length < 0) throw new SceneError(`${label}: ${name} ${item} is damaged.`);
          column?.lengths.push(length);
        }
        for (let k = 0; k < length; k++) {
          const value = next(type);
          column?.values.push(value);
        }
      }
    }
  }
  return wanted;
}

function textReader(scanner: Scanner): (type: ScalarType) => number {
  return () => {
    scanner.hasMore();
    return scanner.number();
  };
}

function binaryReader(scanner: Scanner, littleEndian: boolean): (type: ScalarType) => number {
  const { bytes, label } = scanner;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return (type) => {
    scanner.offset += type.bytes;
    if (scanner.offset > bytes.length) throw new SceneError(`${label} is cut short: its data ends early.`);
    return type.read(view, scanner.offset - type.bytes, littleEndian);
  };
}
