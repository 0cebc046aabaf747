import { closeSync, openSync, readSync, statSync } from "node:fs";
import { pictureChannelsOf, type Rect, type Tile } from "@rayfarm/core/tile";
import { areaOf, BAND_ROWS, intersect, paste, reopenExr, stitch } from "@rayfarm/image";
import type { JobSettings } from "@rayfarm/protocol";
import { LRUCache } from "lru-cache";
import type { StoredBucket } from "../store/bucket-store.js";

/** Buckets are looked up by strips of this many rows. */
const STRIP_ROWS = 16;

/** A shrunken pixel averages at most this many pixels each way. */
const MOST_TAPS = 4;

export interface FrameFiles {
  /** Of its buckets. */
  path: string;
  /** Given for a finished frame. Once this file is there, the other may go at any moment. */
  exrPath?: string;
  settings: JobSettings;
}

/** Buckets that lie side by side read the same bands of an EXR. */
const bands = new LRUCache<string, Tile>({ maxSize: 96 << 20, sizeCalculation: ({ pixels }) => pixels.byteLength });

/** Reads a frame's stored pixels, only ever the rows that are asked for. It blocks, so keep it off the main thread. */
export class FrameFile {
  /** Set if the frame is compacted. */
  readonly exr?: ReturnType<typeof reopenExr> & { stamp: string };
  private descriptor?: number;

  constructor(private readonly files: FrameFiles) {
    const { path, exrPath, settings } = files;
    if (exrPath === undefined) return;
    try {
      this.descriptor = openSync(path, "r");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    }
    const stats = statSync(exrPath, { throwIfNoEntry: false });
    if (!stats) return;
    const picture = reopenExr(exrPath, { settings: settings.render, region: settings.area }, { half: false });
    this.exr = { ...picture, stamp: `${exrPath} ${stats.mtimeMs}` };
  }

  /** Makes the function that stitches any rectangle from these buckets, with their first `channelCount` channels. */
  stitcher(buckets: StoredBucket[], channelCount: number): (rect: Rect) => Tile {
    const strips: StoredBucket[][] = [];
    for (const bucket of buckets) for (const strip of stripsOf(bucket.rect)) (strips[strip] ??= []).push(bucket);
    return (rect) => {
      const tile = stitch(rect, channelCount);
      for (const bucket of new Set(stripsOf(rect).flatMap((strip) => strips[strip] ?? []))) {
        const shared = intersect(bucket.rect, rect);
        if (areaOf(shared) > 0) paste(this.rows(bucket, shared.y, shared.height), tile);
      }
      return tile;
    };
  }

  /**
   * The bucket's part of an RGBA picture of `area` that is `step` times smaller. A small pixel belongs to the bucket
   * that holds its top left corner, so the patches of neighbours meet exactly. Given the `channels` of a pass, it is
   * opaque, and takes one pixel for each: a mean of depths or of ids would be one that nothing has.
   */
  shrink(bucket: StoredBucket, area: Rect, step: number, channels?: number[]): Tile {
    const shown = intersect(bucket.rect, area);
    const patch = stitch(patchOf(shown, area, step), 4);
    const { x, y, width, height } = patch.rect;
    const taps = channels ? 1 : Math.min(MOST_TAPS, Math.ceil(step));
    const sources = channels?.slice(0, 3) ?? [0, 1, 2, 3];
    const stride = this.channelCountOf(bucket);
    for (let row = 0, to = 0; row < height; row++) {
      const top = Math.min(area.y + Math.floor((y + row) * step), shown.y + shown.height - 1);
      const rowCount = Math.min(taps, shown.y + shown.height - top);
      const { pixels } = this.rows(bucket, top, rowCount);
      for (let column = 0; column < width; column++, to += 4) {
        const left = Math.min(area.x + Math.floor((x + column) * step), shown.x + shown.width - 1);
        const columnCount = Math.min(taps, shown.x + shown.width - left);
        const weight = 1 / (rowCount * columnCount);
        for (let down = 0; down < rowCount; down++) {
          let from = (down * bucket.rect.width + left - bucket.rect.x) * stride;
          for (let across = 0; across < columnCount; across++, from += stride) {
            for (let c = 0; c < sources.length; c++) patch.pixels[to + c] += pixels[from + sources[c]] * weight;
          }
        }
        if (channels) patch.pixels[to + 3] = 1;
      }
    }
    return patch;
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
  }

  /** 0.1.0 stored the passes of every denoised job, asked for or not. */
  private channelCountOf({ channels }: StoredBucket): number {
    const { render } = this.files.settings;
    if (this.exr) return pictureChannelsOf(render).length;
    return channels ?? (render.passes || render.denoise ? 14 : 4);
  }

  private rows(bucket: StoredBucket, y: number, height: number): Tile {
    const { rect, offset } = bucket;
    const tile = stitch({ ...rect, y, height }, this.channelCountOf(bucket));
    if (this.exr) return this.fillFromExr(tile, this.exr);
    const { path } = this.files;
    const { byteLength } = tile.pixels;
    const position = offset + ((y - rect.y) * byteLength) / height;
    this.descriptor ??= openSync(path, "r");
    if (readSync(this.descriptor, tile.pixels, 0, byteLength, position) < byteLength) {
      throw new Error(`${path} is shorter than the database says.`);
    }
    return tile;
  }

  private fillFromExr(tile: Tile, exr: NonNullable<FrameFile["exr"]>): Tile {
    const { area } = this.files.settings;
    const { y, height } = intersect(tile.rect, area);
    for (let top = y - ((y - area.y) % BAND_ROWS); top < y + height; top += BAND_ROWS) {
      const key = `${exr.stamp} ${top}`;
      const band = bands.get(key) ?? exr.read(intersect({ ...area, y: top, height: BAND_ROWS }, area));
      bands.set(key, band);
      paste(band, tile);
    }
    return tile;
  }
}

/** Where `shown`, a part of `area`, lies in a picture of that area which is `step` times smaller. */
export function patchOf(shown: Rect, area: Rect, step: number): Rect {
  if (areaOf(shown) === 0) return { x: 0, y: 0, width: 0, height: 0 };
  // The allowance keeps rounding in a fractional step from adding a pixel past the edge.
  const shrunk = (pixels: number): number => Math.max(0, Math.ceil(pixels / step - 1e-9));
  const x = shrunk(shown.x - area.x);
  const y = shrunk(shown.y - area.y);
  return {
    x,
    y,
    width: shrunk(shown.x + shown.width - area.x) - x,
    height: shrunk(shown.y + shown.height - area.y) - y,
  };
}

function stripsOf({ y, height }: Rect): number[] {
  const first = Math.floor(y / STRIP_ROWS);
  return Array.from({ length: Math.ceil((y + height) / STRIP_ROWS) - first }, (_, index) => first + index);
}
