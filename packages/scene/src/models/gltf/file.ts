import { unescape } from "node:querystring";
import { EXPORT_AGAIN, SceneError } from "../../error.js";
import type { Assets } from "../../files/assets.js";
import { decodesAsImage, type TextureImage } from "../../images/texture.js";
import { checkLimit, LIMITS } from "../../limits.js";
import { getOrInsert } from "../../cache.js";
import type { Document } from "../../text/document.js";
import { parseJson } from "../../text/json.js";
import { decodeText, quote } from "../../text/text.js";
import { validate } from "../../text/validate.js";
import { gltfSchema, SUPPORTED_EXTENSIONS, versionSchema, type GltfJson } from "./schema.js";

type Collection = { [Key in keyof GltfJson]-?: GltfJson[Key] extends unknown[] ? Key : never }[keyof GltfJson];

/** The longest string that V8 makes. */
const MOST_TEXT_BYTES = 0x1fff_ffe8;

/** A .gltf or .glb file: its checked JSON, and the bytes that it refers to. */
export class GltfFile {
  readonly json: GltfJson;
  readonly label: string;
  private readonly binaryChunk?: Buffer;
  /** Names in `assets`, by URI. */
  private readonly external = new Map<string, string>();
  private readonly buffers = new Map<number, Promise<Buffer>>();
  private readonly images = new Map<number, Promise<TextureImage | undefined>>();

  constructor(
    bytes: Buffer,
    private readonly name: string,
    private readonly assets: Assets,
  ) {
    this.label = assets.label(name);
    const isGlb = bytes.toString("latin1", 0, 4) === "glTF";
    const [text, binary] = isGlb ? this.splitGlb(bytes) : [bytes];
    this.binaryChunk = binary;
    if (!isGlb && /\.glb$/i.test(name) && !bytes.subarray(0, 16).includes("{")) {
      throw this.damaged('this is not a GLB file, which starts with "glTF".');
    }
    checkLimit(this.label, text.length, "bytes of JSON", MOST_TEXT_BYTES);
    const json = text.subarray(0, text.lastIndexOf("}") + 1 || undefined);
    if (isGlb && json.includes(0)) throw this.damaged("its JSON chunk is not text.");
    const source = decodeText(json, this.label);
    const document = blamingTheFile(() => parse(source, this.label));

    const { extensionsUsed, extensionsRequired } = blamingTheFile(() => validate(versionSchema, document));
    const lacking = (names: string[]): string[] => names.filter((extension) => !SUPPORTED_EXTENSIONS.has(extension));
    const refused = lacking(extensionsRequired).join(", ");
    if (refused) throw this.error(`it requires ${refused}, which Rayfarm lacks. Export the model without that.`);
    for (const extension of lacking(extensionsUsed)) this.warn(`the extension ${extension} is ignored.`);
    this.json = blamingTheFile(() => validate(gltfSchema, document));
  }

  get isFromBlender(): boolean {
    const { generator } = this.json.asset;
    return typeof generator === "string" && generator.includes("Blender I/O");
  }

  error(problem: string): SceneError {
    return new SceneError(`${this.label}: ${problem}`);
  }

  damaged(problem: string): SceneError {
    return this.error(`${problem} ${EXPORT_AGAIN}`);
  }

  warn(problem: string): void {
    this.assets.warn(`${this.label}: ${problem}`);
  }

  /** Follows a link from one part of the file to another. */
  get<Key extends Collection>(collection: Key, index: number): GltfJson[Key][number] {
    return this.pick<GltfJson[Key][number]>(this.json[collection], index, collection);
  }

  pick<Item>(items: readonly Item[], index: number, what: string): Item {
    if (index < items.length) return items[index];
    throw this.damaged(`${what}[${index}] is used, but there are only ${items.length}.`);
  }

  /** Tells `assets` of the files behind all buffers and these images. */
  async findFiles(images: Iterable<number>): Promise<void> {
    const find = async (uri: string | undefined, isImage: boolean): Promise<void> => {
      if (uri === undefined || isDataUri(uri)) return;
      // Some exporters do not escape a file's name, which may hold a % of its own.
      const paths = [...new Set([unescape(uri), uri])];
      const guard = { model: this.name, vet: isImage ? decodesAsImage : async () => false };
      const name = await this.assets.need(this.name, paths, { guard, importance: isImage ? undefined : "essential" });
      if (name !== undefined) this.external.set(uri, name);
    };
    for (const index of this.usedBuffers()) await find(this.get("buffers", index).uri, false);
    for (const index of images) await find(this.get("images", index).uri, true);
  }

  /** A compressed view's own buffer is only a fallback. */
  usedBuffers(): Set<number> {
    return new Set(this.json.bufferViews.map((view) => (meshoptOf(view) ?? view).buffer));
  }

  buffer(index: number): Promise<Buffer> {
    return getOrInsert(this.buffers, index, async () => {
      const { uri } = this.get("buffers", index);
      const bytes = uri === undefined ? this.binaryChunk : await this.resource(uri);
      if (!bytes) throw this.damaged(`buffers[${index}] has no uri, and the file has no binary chunk.`);
      return bytes;
    });
  }

  /** A buffer view's bytes as stored, which may be compressed. */
  async view(index: number): Promise<Buffer> {
    const view = this.get("bufferViews", index);
    const { buffer, byteOffset, byteLength } = meshoptOf(view) ?? view;
    const bytes = await this.buffer(buffer);
    if (byteOffset + byteLength > bytes.length) {
      const which = this.json.buffers[buffer].uri ?? "the binary chunk";
      const sizes = `it has ${bytes.length} bytes, and bufferViews[${index}] ends at ${byteOffset + byteLength}`;
      throw this.damaged(`${isDataUri(which) ? `buffers[${buffer}]` : which} is cut short: ${sizes}.`);
    }
    return bytes.subarray(byteOffset, byteOffset + byteLength);
  }

  /** Nothing if its file is missing. */
  image(index: number): Promise<TextureImage | undefined> {
    return getOrInsert(this.images, index, async () => {
      const { uri, bufferView } = this.get("images", index);
      const label = `${this.label}: images[${index}]`;
      if (bufferView !== undefined) return this.assets.embeddedImage(label, () => this.view(bufferView));
      if (uri === undefined) throw this.damaged(`images[${index}] has neither a uri nor a bufferView.`);
      const name = this.external.get(uri);
      if (name !== undefined) return this.assets.image(name);
      return isDataUri(uri) ? this.assets.embeddedImage(label, () => this.resource(uri)) : undefined;
    });
  }

  private async resource(uri: string): Promise<Buffer> {
    const name = this.external.get(uri);
    if (name !== undefined) return this.assets.read(name);
    const start = uri.indexOf(";base64,");
    if (start < 0) throw this.error(`the data URI ${quote(uri)} is not base64.`);
    return Buffer.from(uri.slice(start + ";base64,".length), "base64");
  }

  /** The JSON chunk, and the binary one if there is one. */
  private splitGlb(bytes: Buffer): Buffer[] {
    const length = bytes.length < 20 ? 20 : bytes.readUInt32LE(8);
    if (length > bytes.length) throw this.damaged(`it is cut short, at ${bytes.length} of ${length} bytes.`);
    const version = bytes.readUInt32LE(4);
    if (version === 1) throw this.error("only glTF 2 is read. Export the model again.");
    if (version !== 2) throw this.damaged(`it gives its version as ${version}.`);
    const chunks = new Map<string, Buffer>();
    for (let offset = 12; offset + 8 <= length && chunks.size < 8;) {
      const end = offset + 8 + bytes.readUInt32LE(offset);
      if (end > bytes.length) throw this.damaged(`the chunk at byte ${offset} runs past the end.`);
      chunks.set(bytes.toString("latin1", offset + 4, offset + 8), bytes.subarray(offset + 8, end));
      offset = end;
    }
    const [text, binary] = [chunks.get("JSON"), chunks.get("BIN\0")];
    if (!text) throw this.damaged("there is no JSON chunk.");
    return binary ? [text, binary] : [text];
  }
}

type BufferView = GltfJson["bufferViews"][number];

export function meshoptOf({
  extensions,
}: BufferView): NonNullable<BufferView["extensions"]>["EXT_meshopt_compression"] {
  return extensions?.EXT_meshopt_compression ?? extensions?.KHR_meshopt_compression;
}

const isDataUri = (uri: string): boolean => /^data:/i.test(uri);

/** Programs write glTF, so a fault in its JSON is not one to mend by hand. */
function blamingTheFile<T>(read: () => T): T {
  try {
    return read();
  } catch (cause) {
    if (!(cause instanceof SceneError) || /export/i.test(cause.message)) throw cause;
    throw new SceneError(`${cause.message}\n${EXPORT_AGAIN}`, { cause });
  }
}

/** The built-in parser is much faster on large files. The other one allows comments, and knows about lines. */
function parse(text: string, label: string): Document {
  try {
    return { value: JSON.parse(text), place: () => label };
  } catch {
    checkLimit(label, text.length, "bytes of JSON with faults or comments", LIMITS.jsonBytes);
    return parseJson(text, label);
  }
}
