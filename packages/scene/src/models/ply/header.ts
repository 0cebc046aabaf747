import type { Scanner } from "../../text/scanner.js";
import { quote } from "../../text/text.js";

export interface ScalarType {
  bytes: number;
  /** The value that stands for 1 in a colour. */
  white: number;
  read(view: DataView, offset: number, littleEndian: boolean): number;
}

const TYPES: [names: string[], ScalarType][] = [
  [["char", "int8"], { bytes: 1, white: 127, read: (view, at) => view.getInt8(at) }],
  [["uchar", "uint8"], { bytes: 1, white: 255, read: (view, at) => view.getUint8(at) }],
  [["short", "int16"], { bytes: 2, white: 255, read: (view, at, little) => view.getInt16(at, little) }],
  [["ushort", "uint16"], { bytes: 2, white: 65_535, read: (view, at, little) => view.getUint16(at, little) }],
  [["int", "int32"], { bytes: 4, white: 255, read: (view, at, little) => view.getInt32(at, little) }],
  [["uint", "uint32"], { bytes: 4, white: 255, read: (view, at, little) => view.getUint32(at, little) }],
  [["float", "float32"], { bytes: 4, white: 1, read: (view, at, little) => view.getFloat32(at, little) }],
  [["double", "float64"], { bytes: 8, white: 1, read: (view, at, little) => view.getFloat64(at, little) }],
];

export interface Property {
  name: string;
  type: ScalarType;
  /** Makes it a list. */
  lengthType?: ScalarType;
}

interface Element {
  name: string;
  count: number;
  properties: Property[];
}

export interface Header {
  format: string;
  comments: string[];
  elements: Element[];
}

/** Leaves the scanner at the first byte of the data. */
export function readHeader(scanner: Scanner): Header {
  const header: Header = { format: "", comments: [], elements: [] };
  const typeOf = (name = ""): ScalarType => {
    const entry = TYPES.find(([names]) => names.includes(name));
    if (!entry) throw scanner.error(`${quote(name)} is not a PLY type, such as float or uchar.`);
    return entry[1];
  };
  scanner.hasMore();
  if (scanner.word().toLowerCase() !== "ply") throw scanner.error('a PLY file starts with "ply".');
  const hasCrlf = scanner.bytes.toString("latin1", scanner.offset, scanner.offset + 2) === "\r\n";
  while (scanner.hasMore()) {
    const line = scanner.restOfLine();
    const [keyword, ...words] = line.split(/\s+/);
    const properties = header.elements.at(-1)?.properties;
    if (keyword === "format") {
      header.format = words[0];
    } else if (keyword === "element") {
      if (!/^\d+$/.test(words[1] ?? "")) throw scanner.error("an element needs a name and a count.");
      header.elements.push({ name: words[0], count: Number(words[1]), properties: [] });
    } else if (keyword === "property") {
      if (!properties) throw scanner.error("a property needs an element before it.");
      if (words[0] === "list")
        properties.push({ name: words[3], type: typeOf(words[2]), lengthType: typeOf(words[1]) });
      else properties.push({ name: words[1], type: typeOf(words[0]) });
    } else if (keyword === "end_header") {
      if (!/^(ascii|binary_(little|big)_endian)$/.test(header.format)) {
        throw scanner.error("the format should be ascii, binary_little_endian or binary_big_endian.");
      }
      scanner.offset += hasCrlf && scanner.bytes[scanner.offset] === 13 ? 2 : 1;
      return header;
    } else {
      header.comments.push(line.slice(keyword.length).trim());
    }
  }
  throw scanner.error('there is no "end_header". Is the file cut short?');
}
