import type { Rect } from "@rayfarm/core/tile";
import { areaOf, intersect } from "@rayfarm/image";

/** Bins along each side. */
const BINS = 16;

/** What tracing has cost in each part of a job's pictures. A part that is yet to be timed is like the nearest that was. */
export class CostMap {
  private readonly bins: { rect: Rect; pixels: number; threadMs: number }[];
  private total?: number;

  constructor(area: Rect) {
    const [width, height] = [area.width / BINS, area.height / BINS];
    this.bins = Array.from({ length: BINS * BINS }, (_, index) => ({
      rect: { x: area.x + (index % BINS) * width, y: area.y + Math.floor(index / BINS) * height, width, height },
      pixels: 0,
      threadMs: 0,
    }));
  }

  add(rect: Rect, threadMs: number): void {
    this.total = undefined;
    for (const bin of this.bins) {
      const { x, y, width, height } = bin.rect;
      if (x >= rect.x + rect.width || y >= rect.y + rect.height || rect.x >= x + width || rect.y >= y + height)
        continue;
      const pixels = areaOf(intersect(rect, bin.rect));
      bin.pixels += pixels;
      bin.threadMs += (threadMs * pixels) / areaOf(rect);
    }
  }

  /** Of one frame, in milliseconds of one thread; 0 until something has been timed. */
  get frameMs(): number {
    return (this.total ??= this.bins.reduce((sum, { rect }, index) => sum + areaOf(rect) * this.pixelMsAt(index), 0));
  }

  private pixelMsAt(index: number): number {
    const { bins } = this;
    if (bins[index].pixels > 0) return bins[index].threadMs / bins[index].pixels;
    let nearest = { distance: Infinity, sum: 0, count: 1 };
    for (const [other, { pixels, threadMs }] of bins.entries()) {
      const [across, down] = [(other % BINS) - (index % BINS), Math.floor(other / BINS) - Math.floor(index / BINS)];
      const distance = across * across + down * down;
      if (pixels === 0 || distance > nearest.distance) continue;
      if (distance < nearest.distance) nearest = { distance, sum: 0, count: 0 };
      nearest.sum += threadMs / pixels;
      nearest.count++;
    }
    return nearest.sum / nearest.count;
  }
}
