import type { Rect } from "@rayfarm/core/tile";
import { cellsAround, tracedArea } from "@rayfarm/image";
import type { JobSettings } from "@rayfarm/protocol";
import type { BucketTask } from "@rayfarm/protocol/worker";
import type { BucketFacts } from "../store/bucket-store.js";
import { BucketSizer, type Capacity } from "./bucket-sizer.js";
import { CellGrid, cellCountOf } from "./cell-grid.js";

export type Bucket = Pick<BucketTask, "kind" | "frame" | "rect">;

/** In pixels. These bound the size of an upload. */
const LARGEST_BUCKET = 512;
export const LARGEST_FIXED_BUCKET = 1024;

/** Large enough that the margin which each one reads is a small share of it. */
const DENOISE_BUCKET = 256;

/** The part of a frame's progress that denoising stands for. */
const DENOISE_SHARE = 0.1;

interface FrameWork {
  trace: CellGrid;
  denoise?: CellGrid;
}

const isComplete = (grid?: CellGrid): boolean => !grid || grid.done === grid.total;

/** What is left to do in a job. A frame takes memory only from its first bucket to its last. */
export class JobWork {
  readonly sizer: BucketSizer;
  private readonly cellsPerFrame: number;
  /** In rising order of frame, but for those that a restart brings back. */
  private readonly begun = new Map<number, FrameWork>();
  private readonly unbegun: Set<number>;

  /** `frames` are those that are not done, in rising order. */
  constructor(
    private readonly settings: JobSettings,
    frames: Iterable<number>,
    private readonly fixedBucket?: number,
  ) {
    this.sizer = new BucketSizer(settings.render.samples);
    this.cellsPerFrame = cellCountOf(tracedArea(settings.render, settings.area));
    this.unbegun = new Set(frames);
  }

  get framesLeft(): number {
    return this.begun.size + this.unbegun.size;
  }

  get begunFrames(): number[] {
    return [...this.begun.keys()].sort((a, b) => a - b);
  }

  get firstFrame(): number | undefined {
    return this.begunFrames[0] ?? this.unbegun.values().next().value;
  }

  /** How many frames the finished parts of the begun ones add up to. */
  get partialFrames(): number {
    let sum = 0;
    for (const { trace, denoise } of this.begun.values()) {
      const traced = trace.done / trace.total;
      sum += denoise ? traced * (1 - DENOISE_SHARE) + (denoise.done / denoise.total) * DENOISE_SHARE : traced;
    }
    return sum;
  }

  get hasFreeCells(): boolean {
    return this.unbegun.size > 0 || this.nextBegun() !== undefined;
  }

  /** About how many buckets are still to be cut. */
  bucketsLeft(capacity: Capacity): number {
    return Math.ceil(this.freeCells / Math.min(this.sizeFor(Infinity, capacity), this.tileCells, this.cellsPerFrame));
  }

  /** The next bucket of the earliest frame that has one. */
  take(capacity: Capacity): Bucket | undefined {
    const frame = this.nextBegun() ?? this.unbegun.values().next().value;
    const work = frame === undefined ? undefined : this.begin(frame);
    if (frame === undefined || !work) return undefined;
    const kind = isComplete(work.trace) ? "denoise" : "trace";
    const rect = work[kind]?.take(kind === "trace" ? this.sizeFor(this.freeCells, capacity) : Infinity);
    return rect && { kind, frame, rect };
  }

  /** The grid that a bucket belongs to; none if its frame is done or is not the job's. */
  gridOf({ kind, frame }: Omit<Bucket, "rect">): CellGrid | undefined {
    return this.begin(frame)?.[kind];
  }

  isTraced(frame: number): boolean {
    return isComplete(this.begun.get(frame)?.trace) && !this.unbegun.has(frame);
  }

  /** Counts a stored bucket, and tells whether it was the last of its frame. */
  finish(frame: number, { kind, rect, ms, threads }: BucketFacts): boolean {
    const work = this.begin(frame);
    if (!work) return false;
    work[kind]?.finish(rect);
    if (kind === "trace") this.sizer.record(cellCountOf(rect), ms * threads);
    return isComplete(work.trace) && isComplete(work.denoise) && this.begun.delete(frame);
  }

  /** How long a worker with this many threads should need. */
  expectedMs(rect: Rect, threads: number): number {
    return (cellCountOf(rect) * this.sizer.cost) / threads;
  }

  private get freeCells(): number {
    let cells = this.unbegun.size * this.cellsPerFrame;
    for (const { trace } of this.begun.values()) cells += trace.free;
    return cells;
  }

  private get tileSide(): number {
    return Math.min(this.fixedBucket ?? LARGEST_BUCKET, LARGEST_FIXED_BUCKET);
  }

  private get tileCells(): number {
    return cellCountOf({ x: 0, y: 0, width: this.tileSide, height: this.tileSide });
  }

  private sizeFor(freeCells: number, capacity: Capacity): number {
    return this.fixedBucket === undefined ? this.sizer.size(freeCells, capacity) : Infinity;
  }

  private nextBegun(): number | undefined {
    for (const [frame, { trace, denoise }] of this.begun) {
      if (trace.free > 0 || (isComplete(trace) && denoise && denoise.free > 0)) return frame;
    }
    return undefined;
  }

  private begin(frame: number): FrameWork | undefined {
    if (this.unbegun.delete(frame)) {
      const { render, area } = this.settings;
      this.begun.set(frame, {
        trace: new CellGrid(tracedArea(render, area), this.tileSide),
        denoise: render.denoise ? new CellGrid(cellsAround(area, render), DENOISE_BUCKET) : undefined,
      });
    }
    return this.begun.get(frame);
  }
}
