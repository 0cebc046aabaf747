// Which dropped files another one names. The page parses no format: it looks for the files' names in the text, and may
// find too many. The worker that opens the scene picks among them.
import type { DroppedFile } from "./dropped-files.js";
import { baseOf, folderOf } from "./paths.js";

const GLB_JSON_AT = 20;
const HEADER_BYTES = 1 << 20;

/** Text is searched in pieces, which overlap by more than the longest escaped name. */
const PIECE_BYTES = 16 << 20;
const OVERLAP_BYTES = 4096;

const fold = (text: string): string => text.normalize().toLowerCase();

/** The part of a file that can name others. */
async function textPartOf({ path, content }: DroppedFile): Promise<Blob | undefined> {
  if (/\.(gltf|obj|mtl|jsonc?|ya?ml)$/i.test(path)) return content;
  if (/\.ply$/i.test(path)) return content.slice(0, HEADER_BYTES);
  if (!/\.glb$/i.test(path) || content.size < GLB_JSON_AT) return undefined;
  const length = new DataView(await content.slice(0, GLB_JSON_AT).arrayBuffer()).getUint32(12, true);
  return content.slice(GLB_JSON_AT, GLB_JSON_AT + length);
}

const unescapeJson = (text: string): string =>
  text.replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

const unescapeUri = (text: string): string =>
  text.replace(/(%[\da-f]{2})+/gi, (run) =>
    new TextDecoder().decode(Uint8Array.from(run.split("%").slice(1), (byte) => parseInt(byte, 16))),
  );

/** Makes the function that lists those of `files` whose names stand in a file's text. */
export function mentionFinder(files: DroppedFile[]): (file: DroppedFile) => Promise<DroppedFile[]> {
  const byName = Map.groupBy(files, ({ path }) => fold(baseOf(path)));
  const names = [...byName.keys()];
  const lengths = new Set(names.map(({ length }) => length));
  // Looking for extensions first takes one pass over the text, however many files there are.
  const extensions = new Set(names.map((name) => name.slice(Math.max(0, name.lastIndexOf(".")))));
  const escaped = [...extensions].map((extension) => extension.replace(/\W/g, "\\$&"));
  const ending = new RegExp(`(?:${escaped.join("|")})(?![a-z\\d])`, "g");

  function* namesIn(text: string): Generator<string> {
    for (const match of text.matchAll(ending)) {
      const end = match.index + match[0].length;
      for (const length of lengths) {
        const name = text.slice(Math.max(0, end - length), end);
        if (byName.has(name) && !/[\w-]/.test(text[end - length - 1] ?? "")) yield name;
      }
    }
  }

  return async (file) => {
    const part = files.length > 1 ? await textPartOf(file) : undefined;
    const found = new Set<string>();
    let climbs = false;
    for (let start = 0; part && start < part.size; start += PIECE_BYTES) {
      const text = await part.slice(start, start + PIECE_BYTES + OVERLAP_BYTES).text();
      climbs ||= /\.\.[\\/]/.test(text);
      const json = unescapeJson(text);
      for (const spelling of new Set([text, json, unescapeUri(json)])) {
        for (const name of namesIn(fold(spelling))) found.add(name);
      }
    }
    // An OBJ whose MTL is missing takes its namesake.
    found.add(fold(baseOf(file.path)).replace(/\.obj$/, ".mtl"));
    return [...found].flatMap((name) => {
      const namesakes = (byName.get(name) ?? []).filter((other) => other !== file);
      // In a folder of models, each has a scene.bin of its own.
      const own = namesakes.filter(({ path }) => path.startsWith(folderOf(file.path)));
      return own.length > 0 && !climbs ? own : namesakes;
    });
  };
}
