import { parseNumber, Scanner } from "../../text/scanner.js";
import { quote, refuseBinary } from "../../text/text.js";
import { statementText } from "./geometry.js";

export interface MtlMap {
  path: string;
  /** Such as `-s` with its arguments. */
  options: Map<string, string[]>;
  /** Whether the picture is near enough without it. */
  isOptional?: boolean;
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
  ["map_norm", "norm"],
  ["map_normal", "norm"],
  ["map_opacity", "map_d"],
  ["kt", "tf"],
]);
/** Blender writes its roughness and metalness maps under the names of Phong's model. */
const BLENDER_SYNONYMS = new Map([
  ["map_ns", "map_pr"],
  ["map_refl", "map_pm"],
  ["refl", "map_pm"],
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
    const keyword = SYNONYMS.get(written) ?? (isFromBlender ? BLENDER_SYNONYMS.get(written) : undefined) ?? written;
    if (keyword === "newmtl") {
      material = { library, isFromBlender, numbers: new Map(), maps: new Map() };
      materials.set(statementText(scanner), material);
    } else if (MAP_KEYWORDS.has(keyword)) {
      const map = parseMap(statementText(scanner));
      // Blender writes "." for a texture that has no file.
      if (map.path !== "" && map.path !== ".")
        material?.maps.set(keyword, { ...map, isOptional: BLENDER_SYNONYMS.has(written) });
    } else if (NUMBER_KEYWORDS.has(keyword) || (isFromBlender && keyword === "ka")) {
      const line = statementText(scanner);
      const words = line
        .replace(/#.*|-halo|xyz/gs, "")
        .trim()
        .split(/\s+/);
      if (words[0] === "" || words[0] === "spectral" || /nan|inf|#ind/i.test(line)) continue;
      const stray = words.find((word) => !Number.isFinite(parseNumber(word)));
      if (stray !== undefined) throw scanner.error(`${quote(stray)} should be a number.`);
      material?.numbers.set(keyword, words.map(parseNumber));
    }
  }
  return materials;
}

/** `-o`, `-s` and `-t` take up to three numbers, `-mm` two, and other options one word. */
const OPTION =
  /(?<=^|\s)(?:(-[ost]|-mm)((?:\s+[-+]?[\d.]+(?:e[-+]?\d+)?(?=\s|$)){1,3})|(-(?:blend[uv]|bm|boost|cc|clamp|colorspace|imfchan|texres|type))(\s+\S+))/gi;

/** Options may stand before the path or after it. */
function parseMap(text: string): MtlMap {
  const matches = [...text.matchAll(OPTION)];
  return {
    path: unquote(text.replace(OPTION, "").trim()),
    options: new Map(
      matches.map((match) => [(match[1] ?? match[3]).toLowerCase(), (match[2] ?? match[4]).trim().split(/\s+/)]),
    ),
  };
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
