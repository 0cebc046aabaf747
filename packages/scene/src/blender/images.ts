/** Copies an image's files into the export, and has Blender convert those that only it can read. */
import { readFile } from "node:fs/promises";
import { getOrInsert } from "../cache.js";
import { openImage } from "../images/texture.js";
import { checkLimit, LIMITS } from "../limits.js";
import { statOf, type Store } from "./cache.js";
import type { Blob, ImageDump, ImageUser } from "./dump.js";
import type { Findings } from "./findings.js";
import type { BlenderSession } from "./session.js";

/** The keys of an image node. */
export interface ImageKeys {
  file?: string;
  tiles?: Record<string, { file: string }>;
  colorSpace?: "srgb" | "linear" | "non-color";
  alphaMode?: string;
}

interface StoredImage {
  file: string;
  /** Blender has made it scene-linear and premultiplied. */
  isLinearized: boolean;
}

const SPACES: Record<string, ImageKeys["colorSpace"]> = {
  sRGB: "srgb",
  "Linear Rec.709": "linear",
  Linear: "linear",
  scene_linear: "linear",
};
const EXTENSIONS: Record<string, string> = {
  "8950": ".png",
  ffd8: ".jpg",
  "5249": ".webp",
  "762f": ".exr",
  "233f": ".hdr",
};

export class ImageExporter {
  readonly #stored = new Map<string, Promise<StoredImage | undefined>>();

  constructor(
    readonly session: BlenderSession,
    readonly store: Store,
  ) {}

  /** No file if it is missing, which makes the image magenta. */
  async keysOf(
    image: ImageDump,
    user: ImageUser | undefined,
    frame: number,
    owner: string,
    findings: Findings,
  ): Promise<ImageKeys> {
    const about = `the image "${image.name_full}" of ${owner}`;
    if (image.source === "MOVIE")
      findings.warn(`Only the first frame of ${about} is used. Save the movie as an image sequence.`);
    const isTiled = image.source === "TILED";
    const found: [number, StoredImage][] = [];
    for (const tile of isTiled ? image.tiles : [1001]) {
      const packed = (isTiled ? image.packed.find((each) => each.tile === tile) : image.packed.at(0))?.data;
      const isOnDisk = packed === undefined && image.source !== "GENERATED";
      const path = isTiled
        ? tilePath(image.path, tile)
        : image.source === "SEQUENCE" && user
          ? sequencePath(image.path, user, frame)
          : image.path;
      if (isOnDisk && !findings.depend(path, about)) continue;
      const key = JSON.stringify([image.name_full, path]);
      const stored = await getOrInsert(this.#stored, key, () =>
        this.#export(image, packed, isOnDisk ? path : undefined),
      );
      if (stored) found.push([tile, stored]);
      else findings.miss(path, `${about}; it is there, but Blender cannot read it`);
    }
    if (found.length === 0) return {};
    const [[, first]] = found;
    const alphaMode = image.alpha_mode.toLowerCase().replace("_", "-");
    return {
      ...(isTiled
        ? { tiles: Object.fromEntries(found.map(([tile, { file }]) => [tile, { file }])) }
        : { file: first.file }),
      colorSpace: image.is_data ? "non-color" : first.isLinearized ? "linear" : SPACES[image.colorspace],
      alphaMode: first.isLinearized && alphaMode === "straight" ? "premul" : alphaMode,
    };
  }

  async #export(
    image: ImageDump,
    packed: Blob | undefined,
    path: string | undefined,
  ): Promise<StoredImage | undefined> {
    const isKnownSpace = image.is_data || Object.hasOwn(SPACES, image.colorspace);
    if (path !== undefined && !statOf(path)?.isFile()) return undefined;
    if (isKnownSpace && image.source !== "MOVIE" && (packed ?? path) !== undefined) {
      if (path !== undefined) checkLimit(path, statOf(path)?.size ?? 0, "bytes", LIMITS.fileBytes);
      const bytes = packed === undefined ? await readFile(path as string) : this.session.bytes(packed);
      const isReadable = await openImage(bytes, "").then(
        () => true,
        () => false,
      );
      const extension = EXTENSIONS[bytes.toString("hex", 0, 2)];
      if (isReadable && extension) return { file: this.store.put(bytes, extension), isLinearized: false };
    }
    const copy = path ?? (packed && this.session.pathOf(packed));
    const request = { do: "image", image: image.name_full, path: copy ?? null, keep_bytes: isKnownSpace };
    const { data, extension } = await this.session.ask<{ data: Blob | null; extension: string }>(
      request,
      `converting the image "${image.name_full}"`,
    );
    if (data === null) return undefined;
    const file = this.store.put(this.session.bytes(data), extension);
    this.session.forget(data);
    return { file, isLinearized: extension === ".exr" };
  }
}

function tilePath(path: string, tile: number): string {
  const [u, v] = [(tile - 1001) % 10, Math.floor((tile - 1001) / 10)];
  return path.replace("<UDIM>", `${tile}`).replace("<UVTILE>", `u${u + 1}_v${v + 1}`);
}

/** The last number in the file's name is replaced, at its own width. */
export function sequencePath(path: string, user: ImageUser, frame: number): string {
  const { frame_duration: length, frame_offset: offset, frame_start: start } = user;
  const elapsed = frame - start + 1;
  const within = user.use_cyclic
    ? ((elapsed % length) + length) % length || length
    : Math.min(Math.max(elapsed, 0), length);
  const number = length === 0 ? 0 : within + offset;
  return path.replace(/\d+(?=[^\d/\\]*\.[^./\\]*$)/, (digits) => `${Math.max(number, 0)}`.padStart(digits.length, "0"));
}
