import { EXPORT_AGAIN, SceneError } from "../../error.js";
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

interface ValueReader {
  next(type: ScalarType): number;
  /** Passes what is left of an item, and tells whether there was anything. */
  endItem(): boolean;
}

/** The columns that `isWanted`, by names such as `vertex.x`. */
export function readElements(
  scanner: Scanner,
  header: Header,
  isWanted: (name: string) => boolean,
  warn: (problem: string) => void,
): Map<string, Column> {
  const { bytes, label } = scanner;
  const elements = header.elements.filter(({ properties }) => properties.length > 0);
  const items = elements.reduce((sum, { count }) => sum + count, 0);
  const reader =
    header.format === "ascii" ? textReader(scanner, items) : binaryReader(scanner, header.format.includes("little"));
  const wanted = new Map<string, Column>();
  for (const { name, count, properties } of elements) {
    if (count * properties.length > bytes.length - scanner.offset) {
      throw new SceneError(
        `${label} is cut short: it is too small for the ${count} ${name} items that it counts. ${EXPORT_AGAIN}`,
      );
    }
    checkLimit(label, count, `${name} items`, name === "vertex" ? LIMITS.vertices : LIMITS.triangles);
    const columns = properties.map((property) => {
      if (!isWanted(`${name}.${property.name}`)) return undefined;
      const column = { property, values: new List(Float64Array), lengths: new List(Uint32Array) };
      wanted.set(`${name}.${property.name}`, column);
      return column;
    });
    let hasExtras = false;
    for (let item = 0; item < count; item++) {
      for (let i = 0; i < properties.length; i++) {
        const { type, lengthType } = properties[i];
        const column = columns[i];
        const length = lengthType ? reader.next(lengthType) : 1;
        if (lengthType) {
          if (!Number.isInteger(length) || length < 0)
            throw new SceneError(`${label}: ${name} ${item} has a list of no possible length. ${EXPORT_AGAIN}`);
          column?.lengths.push(length);
        }
        for (let k = 0; k < length; k++) {
          const value = reader.next(type);
          column?.values.push(value);
        }
      }
      hasExtras = reader.endItem() || hasExtras;
    }
    if (!hasExtras) continue;
    // MeshLab declares a face's colour as four bytes, and then writes a list of its corners' colours.
    const doubtful = name === "face" ? ["red", "green", "blue"].filter((key) => wanted.delete(`face.${key}`)) : [];
    const leftOut = doubtful.length > 0 ? "They and the faces' colours are" : "They are";
    warn(`its ${name} lines hold more values than the header declares. ${leftOut} left out.`);
  }
  return wanted;
}

/** An item ends with its line, unless the file has too few lines for that. */
function textReader(scanner: Scanner, items: number): ValueReader {
  const start = scanner.offset;
  let hasLineForEach: boolean | undefined;
  const countLines = (): number => {
    const { offset } = scanner;
    let lines = 0;
    for (scanner.offset = start; scanner.hasMore(); scanner.skipLine()) lines++;
    scanner.offset = offset;
    return lines;
  };
  return {
    next() {
      while (!scanner.hasMoreOnLine() && scanner.offset < scanner.bytes.length) {
        scanner.skipLine();
        scanner.hasMore();
      }
      return scanner.number();
    },
    endItem() {
      if (!scanner.hasMoreOnLine() || !(hasLineForEach ??= countLines() >= items)) return false;
      scanner.skipLine();
      return true;
    },
  };
}

function binaryReader(scanner: Scanner, littleEndian: boolean): ValueReader {
  const { bytes, label } = scanner;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return {
    next(type) {
      scanner.offset += type.bytes;
      if (scanner.offset > bytes.length)
        throw new SceneError(`${label} is cut short: its data ends early. ${EXPORT_AGAIN}`);
      return type.read(view, scanner.offset - type.bytes, littleEndian);
    },
    endItem: () => false,
  };
}
