import { Scanner } from "../../text/scanner.js";
import { quote, refuseBinary } from "../../text/text.js";
import { statementText } from "./geometry.js";

export interface MtlMap {
  path: string;
  /** Such as `-s` with its arguments. */
  options: Map<string, string[]>;
}

/** A material's statements, by keyword in lower case. */
export interface MtlMaterial {
  /** The name of its file. */
  library: string;
  /** Whether Blender wrote it, which gives some statements a meaning of its own. */
  isFromBlender: boolean;
  numbers: Map<string, number[]>;
  maps: Map<string, MtlMap>;
}

const NUMBER_KEYWORDS = new Set("kd ks ke tf ns ni d tr illum pr pm ps pc pcr".split(" "));
const MAP_KEYWORDS = new Set("map_kd map_ks map_ke map_d map_pr map_pm bump norm".split(" "));
const SYNONYMS = new Map([
  ["map_bump", "bump"],
  ["map_kn", "norm"],
]);

/** By the comment that opens its OBJ and MTL files. */
export const isWrittenByBlender = (bytes: Buffer): boolean => /^\W*Blender\b/.test(bytes.toString("utf8", 0, 32));

export function parseMtl(bytes: Buffer, library: string, label: string): Map<string, MtlMaterial> {
  refuseBinary(bytes, label);
  const scanner = new Scanner(bytes, label);
  const materials = new Map<string, MtlMaterial>();
  const isFromBlender = isWrittenByBlender(bytes);
  let material: MtlMaterial | undefined;
  for (; scanner.hasMore(); scanner.skipLine()) {
    const written = scanner.word().toLowerCase();
    const keyword = SYNONYMS.get(written) ?? written;
    if (keyword === "newmtl") {
      material = { library, isFromBlender, numbers: new Map(), maps: new Map() };
      materials.set(statementText(scanner), material);
    } else if (MAP_KEYWORDS.has(keyword)) {
      const map = parseMap(statementText(scanner));
      // Blender writes "." for a texture that has no file.
      if (map.path !== "" && map.path !== ".") material?.maps.set(keyword, map);
    } else if (NUMBER_KEYWORDS.has(keyword) || (isFromBlender && keyword === "ka")) {
      const words = scanner
        .restOfLine()
        .replace(/#.*|-halo|xyz/gs, "")
        .trim()
        .split(/\s+/);
      if (words[0] === "" || words[0] === "spectral") continue;
      const stray = words.find((word) => !Number.isFinite(Number(word)));
      if (stray !== undefined) throw scanner.error(`${quote(stray)} should be a number, with a point for decimals.`);
      material?.numbers.set(keyword, words.map(Number));
    }
  }
  return materials;
}

/** `-o`, `-s` and `-t` take up to three numbers, `-mm` two, and other options one word. What is left is the path. */
const OPTION =
  /^(?:(-[ost]|-mm)((?:\s+[-+]?[\d.]+(?:e[-+]?\d+)?(?=\s)){1,3})|(-(?:blend[uv]|bm|boost|cc|clamp|colorspace|imfchan|texres|type))(\s+\S+))\s+/i;

function parseMap(text: string): MtlMap {
  const options = new Map<string, string[]>();
  let rest = text;
  for (let match = OPTION.exec(rest); match; match = OPTION.exec(rest)) {
    options.set((match[1] ?? match[3]).toLowerCase(), (match[2] ?? match[4]).trim().split(/\s+/));
    rest = rest.slice(match[0].length);
  }
  return { path: unquote(rest), options };
}

export const unquote = (path: string): string => path.replace(/^"(.*)"$/, "$1");

/** Whether the file is a material library and nothing else: another file could hold a "newmtl" line by chance. */
export async function decodesAsMtl(bytes: Uint8Array): Promise<boolean> {
  const statement =
    /^(#|(newmtl|map_\w+|K[adsemrt]|T[rf]|N[si]|d|illum|P[rmsc]r?|anisor?|sharpness|bump|norm|disp|decal|refl)\b)/i;
  const lines = new TextDecoder()
    .decode(bytes.subarray(0, 1 << 26))
    .split(/[\r\n]+/)
    .map((line) => line.trim());
  return (
    bytes.length <= 1 << 26 &&
    lines.some((line) => /^newmtl\s/i.test(line)) &&
    lines.every((line) => line === "" || statement.test(line))
  );
}
