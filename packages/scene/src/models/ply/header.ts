import type { Scanner } from "../../text/scanner.js";
import { quote } from "../../text/text.js";

export interface ScalarType {
  bytes: number;
  isFloat?: boolean;
  read(view: DataView, offset: number, littleEndian: boolean): number;
}

const TYPES: [names: string[], ScalarType][] = [
  [["char", "int8"], { bytes: 1, read: (view, at) => view.getInt8(at) }],
  [["uchar", "uint8", "byte"], { bytes: 1, read: (view, at) => view.getUint8(at) }],
  [["short", "int16"], { bytes: 2, read: (view, at, little) => view.getInt16(at, little) }],
  [["ushort", "uint16"], { bytes: 2, read: (view, at, little) => view.getUint16(at, little) }],
  [["int", "int32"], { bytes: 4, read: (view, at, little) => view.getInt32(at, little) }],
  [["uint", "uint32"], { bytes: 4, read: (view, at, little) => view.getUint32(at, little) }],
  [["int64", "uint64"], { bytes: 8, read: (view, at, little) => Number(view.getBigInt64(at, little)) }],
  [["float", "float32"], { bytes: 4, isFloat: true, read: (view, at, little) => view.getFloat32(at, little) }],
  [["double", "float64"], { bytes: 8, isFloat: true, read: (view, at, little) => view.getFloat64(at, little) }],
];

/** The usual names of elements and properties, each with what other programs write for it. */
const SYNONYMS = {
  vertex: /^vertices$/,
  face: /^(faces|polygons?|triangles?)$/,
  vertex_indices: /^vertex_?(index|indexes|indices|ids|list)$/,
  texcoord: /^(texcoords|texture_coordinates|uvs)$/,
  nx: /^normal_?x$/,
  ny: /^normal_?y$/,
  nz: /^normal_?z$/,
  s: /^((texture|tex)_?)?[us]$/,
  t: /^((texture|tex)_?)?[vt]$/,
  red: /^(diffuse_|color_)?r(ed)?$/,
  green: /^(diffuse_|color_)?g(reen)?$/,
  blue: /^(diffuse_|color_)?b(lue)?$/,
};

/** A name that is already taken keeps its first meaning. */
function usualName(written: string, taken: { name: string }[]): string {
  const name = Object.entries(SYNONYMS).find(([, others]) => others.test(written))?.[0] ?? written;
  return taken.slice(0, 256).some((other) => other.name === name) ? `other ${name}` : name;
}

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
  const ahead = (): string => scanner.bytes.toString("latin1", scanner.offset, scanner.offset + 8);
  // Binary data may start with a line feed, so it matters whether a return alone ends a line.
  const lineEnd = /^[ \t]*\r[^\r\n]/.test(ahead()) ? /^[\r\n]/ : /^\r*\n|^\r/;
  while (scanner.hasMore()) {
    const line = scanner.restOfLine();
    const [keyword, ...words] = line.toLowerCase().split(/\s+/);
    const properties = header.elements.at(-1)?.properties;
    if (keyword === "format") {
      header.format = words[0];
    } else if (keyword === "element") {
      if (!/^\d+$/.test(words[1] ?? "")) throw scanner.error("an element needs a name and a count.");
      header.elements.push({ name: usualName(words[0], header.elements), count: Number(words[1]), properties: [] });
    } else if (keyword === "property") {
      if (!properties) throw scanner.error("a property needs an element before it.");
      if (words[0] === "list")
        properties.push({
          name: usualName(words[3], properties),
          type: typeOf(words[2]),
          lengthType: typeOf(words[1]),
        });
      else properties.push({ name: usualName(words[1], properties), type: typeOf(words[0]) });
    } else if (keyword === "end_header") {
      if (!/^(ascii|binary_(little|big)_endian)$/.test(header.format)) {
        throw scanner.error("the format should be ascii, binary_little_endian or binary_big_endian.");
      }
      scanner.offset += lineEnd.exec(ahead())?.[0].length ?? 0;
      return header;
    } else {
      header.comments.push(line.slice(keyword.length).trim());
    }
  }
  throw scanner.error('there is no "end_header". Is the file cut short?');
}
