import { readFile } from "node:fs/promises";
import { channelsOf, pictureChannelsOf, type Rect, type Tile } from "@rayfarm/core/tile";
import {
  areaOf,
  blanknessOf,
  createDeveloper,
  displayTransformOf,
  encodeImage,
  encodePng,
  intersect,
  paste,
  stitch,
  writeImage,
} from "@rayfarm/image";
import type { Blankness, DisplayTransform, FileFormat, FrameMetadata, Picture } from "@rayfarm/image";
import type { LiveHeader, LiveQuery } from "@rayfarm/protocol";
import { frameSteps } from "@rayfarm/render/steps";
import { type Lut, parseCube } from "@rayfarm/scene/lut";
import { LRUCache } from "lru-cache";
import type { StoredBucket } from "../store/bucket-store.js";
import { FrameFile, type FrameFiles, patchOf } from "./frame-file.js";
import { falseColorOf, kindOfPass, passesOf, type Range, widenDepthRange } from "./passes.js";

export interface FrameSource extends FrameFiles {
  serial: number;
  frame: number;
  exposure: number;
  /** Where the job's LUT is stored, if it has one. */
  lutPath?: string;
  /** For an EXR's header. The stored one has none. */
  metadata?: FrameMetadata;
}

export type LiveRequest = LiveQuery & Required<Omit<LiveQuery, "pass">>;

/** Gives the next few of a frame's buckets. */
export type ListBuckets = (serial: number, frame: number, after: number) => Promise<StoredBucket[]>;

/** A live answer ends with the bucket that takes it past this many pixels. */
const LIVE_PIXELS = 1 << 20;

/** The range of a frame's depths is taken from at most this many pixels each way. */
const RANGE_SIDE = 256;

/** Makes pictures from stored buckets. It runs on a thread of its own. */
export class FrameEncoder {
  /** Thumbnails in the making, so that each bucket is read once however often one is asked for. */
  private readonly drafts = new LRUCache<string, { tile: Tile; painted: Tile; cursor: number }>({
    maxSize: 96 << 20,
    sizeCalculation: ({ tile, painted }) => tile.pixels.byteLength + painted.pixels.byteLength,
  });

  private readonly depthRanges = new LRUCache<string, { range: Range; cursor: number }>({ max: 1000 });

  private readonly luts = new LRUCache<string, Lut>({
    max: 8,
    ignoreFetchAbort: true,
    fetchMethod: async (path) => parseCube(await readFile(path), "The job's LUT"),
  });

  constructor(private readonly list: ListBuckets) {}

  /** Writes a finished frame, holding a few rows of it at a time. Without a path it gives the bytes. */
  async encode(source: FrameSource, type: FileFormat, path?: string): Promise<Uint8Array[]> {
    const format = type.type !== "exr" ? { ...type, display: await this.displayOf(source) } : type;
    return this.withPicture(source, (picture) =>
      path === undefined ? encodeImage(picture, format) : writeImage(path, picture, format).then(() => []),
    );
  }

  async judge(source: FrameSource): Promise<Blankness | undefined> {
    const display = await this.displayOf(source);
    return this.withPicture(source, (picture) => blanknessOf(picture, display));
  }

  async noisy(source: FrameSource, rect: Rect): Promise<Float32Array> {
    const near = (await this.buckets(source)).filter(
      (bucket) => bucket.kind === "trace" && areaOf(intersect(bucket.rect, rect)) > 0,
    );
    return reading(source, (file) => file.stitcher(near, channelsOf(source.settings.render).length)(rect).pixels);
  }

  async live(
    source: FrameSource,
    { after, step, pixels, pass }: LiveRequest,
  ): Promise<Pick<LiveHeader, "cursor" | "more" | "range" | "buckets"> & { patches: Uint8Array[] }> {
    const { area, render } = source.settings;
    const stored = await this.buckets(source, after);
    const channels = pass === undefined ? undefined : passesOf(render).get(pass);
    const range = await this.rangeOf(source, pass);
    const develop =
      falseColorOf(pass ?? "", range ?? [0, 1]) ??
      createDeveloper(await this.displayOf(source), { depth: 8, alpha: true });
    const buckets: LiveHeader["buckets"] = [];
    const patches: Uint8Array[] = [];
    let budget = LIVE_PIXELS;
    await reading(source, (file) => {
      for (const bucket of stored) {
        const { kind, rect, worker, ms, threads } = bucket;
        const patch = patchOf(pixels ? intersect(rect, area) : { ...rect, width: 0 }, area, step);
        buckets.push({ kind, rect, worker, ms, threads, patch });
        if (areaOf(patch) > 0) patches.push(develop(file.shrink(bucket, area, step, channels)) as Uint8Array);
        if ((budget -= areaOf(patch)) <= 0) break;
      }
    });
    return {
      cursor: stored[buckets.length - 1]?.id ?? after,
      more: buckets.length < stored.length,
      range,
      buckets,
      patches,
    };
  }

  /** A PNG of the buckets so far. `preview` is a coarse picture of the whole frame, to go beneath them. */
  async thumbnail(source: FrameSource, size: number, preview?: Tile): Promise<Uint8Array> {
    const { area, render } = source.settings;
    const step = Math.max(1, Math.max(area.width, area.height) / size);
    const rect = patchOf(area, area, step);
    const key = `${source.path} ${size}`;
    const draft = this.drafts.get(key) ?? { tile: stitch(rect, 4), painted: stitch(rect, 1), cursor: 0 };
    this.drafts.set(key, draft);
    const fresh = await this.buckets(source, draft.cursor);
    await reading(source, (file) => {
      const unseen = fresh.filter(({ id }) => id > draft.cursor);
      // An EXR is best read once, from the top down.
      for (const bucket of file.exr ? unseen.slice(-1).map((last) => ({ ...last, rect: area })) : unseen) {
        const patch = file.shrink(bucket, area, step);
        paste(patch, draft.tile);
        paste({ rect: patch.rect, pixels: new Float32Array(areaOf(patch.rect)).fill(1) }, draft.painted);
        draft.cursor = bucket.id;
      }
    });

    const tile = stitch(rect, 4, [draft.tile]);
    for (let pixel = 0; preview && pixel < areaOf(rect); pixel++) {
      if (draft.painted.pixels[pixel] > 0) continue;
      const { width, height } = preview.rect;
      const x = Math.floor(((area.x + (pixel % rect.width) * step) * width) / render.width);
      const y = Math.floor(((area.y + Math.floor(pixel / rect.width) * step) * height) / render.height);
      for (let c = 0; c < 4; c++) tile.pixels[4 * pixel + c] = preview.pixels[4 * (y * width + x) + c];
    }
    const settings = { ...rect, transparent: true, passes: false, denoise: false };
    // Its alpha shows what is not traced yet, and whether the picture is empty.
    const display = { ...(await this.displayOf(source)), background: undefined };
    return encodePng({ settings, read: (band) => stitch(band, 4, [tile]) }, display);
  }

  /** That of depths is found in the buckets so far, each of which is read once. */
  private async rangeOf(source: FrameSource, pass?: string): Promise<Range | undefined> {
    const { area, render } = source.settings;
    if (pass === undefined || kindOfPass(pass) !== "depth") return pass === "samples" ? [0, render.samples] : undefined;
    let { range, cursor } = this.depthRanges.get(source.path) ?? { range: [Infinity, 0], cursor: 0 };
    const step = Math.ceil(Math.max(area.width, area.height) / RANGE_SIDE);
    const fresh = await this.buckets(source, cursor);
    await reading(source, (file) => {
      for (const bucket of fresh) {
        range = widenDepthRange(range, file.shrink(bucket, area, step, passesOf(render).get(pass)));
        cursor = bucket.id;
      }
    });
    this.depthRanges.set(source.path, { range, cursor });
    return range[0] < range[1] ? range : undefined;
  }

  private async withPicture<T>(source: FrameSource, use: (picture: Picture) => Promise<T>): Promise<T> {
    const { render, area } = source.settings;
    const last = frameSteps(render, area).at(-1);
    return reading(source, async (file) => {
      if (file.exr) return use({ ...file.exr, metadata: source.metadata });
      const buckets = (await this.buckets(source)).filter(({ kind }) => kind === last?.kind);
      if (buckets.length === 0) throw new Error("The frame was removed meanwhile.");
      return use({
        settings: render,
        region: area,
        metadata: source.metadata,
        read: file.stitcher(buckets, pictureChannelsOf(render).length),
      });
    });
  }

  private async displayOf({ settings, exposure, lutPath }: FrameSource): Promise<DisplayTransform> {
    const lut = lutPath === undefined ? undefined : await this.luts.forceFetch(lutPath);
    return displayTransformOf({ output: settings.output, lut }, exposure);
  }

  private async buckets({ serial, frame }: FrameSource, after = 0): Promise<StoredBucket[]> {
    const buckets: StoredBucket[] = [];
    for (;;) {
      const page = await this.list(serial, frame, buckets.at(-1)?.id ?? after);
      if (page.length === 0) return buckets;
      buckets.push(...page);
    }
  }
}

async function reading<T>(source: FrameSource, read: (file: FrameFile) => T | Promise<T>): Promise<T> {
  const file = new FrameFile(source);
  try {
    return await read(file);
  } finally {
    file.close();
  }
}
