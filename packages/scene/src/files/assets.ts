import { posix } from "node:path";
import { derivedFrom } from "../content-hash.js";
import { printable, SceneError } from "../error.js";
import { openImage, type TextureImage } from "../images/texture.js";
import { getOrInsert } from "../cache.js";
import type { Files } from "./files.js";
import type { Reference } from "./search.js";

interface Need {
  guard?: Reference["guard"];
  /** Where it is named, if more is known than the file. */
  place?: () => string;
  /** By default a missing file is refused unless `allowMissing` is set. An optional one is the caller's to warn of. */
  importance?: "essential" | "optional";
}

/** Takes the place of a scene file's missing texture: opaque, and mid-grey. */
export const PLACEHOLDER: TextureImage = {
  width: 1,
  height: 1,
  hasAlpha: true,
  decode: derivedFrom(async () => ({ channels: 4, pixels: Uint8Array.of(128, 128, 128, 255) }), "placeholder"),
};

export const oneLine = (message: string): string => printable(message).replaceAll("\n", " ");

/** What loads of the same files can share, though their models have other variants or clips. */
export class AssetCache {
  readonly images = new Map<string, Promise<TextureImage>>();
  /** Only glTF has variants, and a GLB's meshes and images hold on to its bytes anyway. */
  readonly glbFiles = new Map<string, Promise<Uint8Array>>();
}

/** The state of one scene's loading: the files that it needs, those that are missing, and its warnings. */
export class Assets {
  readonly needed = new Set<string>();
  readonly warnings = new Set<string>();
  private readonly missing = new Map<string, string>();
  private readonly skipped = new Set<string>();
  private hasEssentialMissing = false;

  constructor(
    private readonly files: Files,
    private readonly allowMissing = false,
    private readonly cache = new AssetCache(),
  ) {}

  /** What to call a file in a message. */
  label(name: string): string {
    return this.files.path(name) ?? name;
  }

  warn(message: string): void {
    this.warnings.add(oneLine(message));
  }

  /** The name of the file that `from` calls `written`. */
  nameOf(from: string, written: string): string {
    const path = written.replaceAll("\\", "/");
    return posix.isAbsolute(path) ? path : posix.join(posix.dirname(from), path);
  }

  /**
   * Notes that `from` needs a file, which may have several spellings, and gives its name. A missing one is kept for
   * `refuseMissing`.
   */
  async need(
    from: string,
    spellings: string | string[],
    { guard, place, importance }: Need = {},
  ): Promise<string | undefined> {
    const paths = [spellings].flat().map((written) => written.slice(0, 4096).replaceAll("\\", "/"));
    for (const path of paths) {
      const name = this.nameOf(from, path);
      if (await this.files.find({ name, from, path, guard })) {
        this.needed.add(name);
        return name;
      }
    }
    this.skipped.add(this.nameOf(from, paths[0]));
    if (importance === "optional") return undefined;
    this.hasEssentialMissing ||= importance === "essential";
    const advice = /^[a-z]{2,}:\/\//i.test(paths[0]) ? "; URLs are never opened" : "";
    getOrInsert(this.missing, this.nameOf(from, paths[0]), () => {
      // Finding a line takes a pass over the scene file, so only the first few get one.
      const where = place && this.missing.size < 20 ? place() : this.label(from);
      return `${paths[0]} (named in ${where}${advice})`;
    });
    return undefined;
  }

  refuseMissing(): void {
    if (this.missing.size === 0) return;
    if (this.allowMissing && !this.hasEssentialMissing) {
      for (const line of this.missing.values()) this.warn(`${line} is missing, and is left out.`);
      return;
    }
    const advice = this.hasEssentialMissing ? "" : "\nTo render without what is missing, give --allow-missing.";
    const heading = this.missing.size === 1 ? "A file is missing" : `${this.missing.size} files are missing`;
    const list = [...this.missing.values()].map((line) => `\n  ${line}`).join("");
    throw new SceneError(`${heading}. Paths start from the folder of the file that names them.${list}${advice}`);
  }

  /** Whether the scene goes on without it. */
  isMissing(name: string): boolean {
    return this.skipped.has(name) && !this.needed.has(name);
  }

  async read(name: string): Promise<Buffer> {
    this.needed.add(name);
    const read = (): Promise<Uint8Array> => this.files.read(name);
    const bytes = await (/\.glb$/i.test(name) ? getOrInsert(this.cache.glbFiles, name, read) : read());
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  image(name: string): Promise<TextureImage> {
    if (this.isMissing(name)) return Promise.resolve(PLACEHOLDER);
    this.needed.add(name);
    return getOrInsert(this.cache.images, name, async () => openImage(await this.read(name), this.label(name)));
  }

  /** An image inside a model. Its label names the model and its place there. */
  embeddedImage(label: string, read: () => Promise<Uint8Array>): Promise<TextureImage> {
    return getOrInsert(this.cache.images, label, async () => openImage(await read(), label));
  }
}
