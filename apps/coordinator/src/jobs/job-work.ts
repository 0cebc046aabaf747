import { CELL_SIZE, type Rect } from "@rayfarm/core/tile";
import type { JobSettings } from "@rayfarm/protocol";
import { frameSteps, type Bucket, type FrameStep } from "@rayfarm/render/steps";
import { bucketCells, costAfter, expectedCellMs, guessedCost } from "../scheduling/bucket-size.js";
import type { Capacity, CellCost } from "../scheduling/bucket-size.js";
import type { BucketRecord } from "../store/bucket-store.js";
import { CellGrid, cellCountOf } from "./cell-grid.js";

/** In pixels. These bound the size of an upload. */
const LARGEST_BUCKET = 512;
export const LARGEST_FIXED_BUCKET = 1024;

/** A frame has one of these for each of its steps, in order. */
interface StepWork {
  step: FrameStep;
  grid: CellGrid;
}

/** The step that a frame has reached; none if it is done. */
const currentOf = (steps: StepWork[]): StepWork | undefined => steps.find(({ grid }) => grid.done < grid.total);

/** What is left to do in a job. A frame takes memory only from its first bucket to its last. */
export class JobWork {
  private readonly steps: FrameStep[];
  /** Of tracing. */
  private cost: CellCost;
  private readonly cellsPerFrame: number;
  /** In rising order of frame, but for those that a restart brings back. */
  private readonly begun = new Map<number, StepWork[]>();
  private readonly unbegun: Set<number>;

  /** `frames` are those that are not done, in rising order. */
  constructor(
    { render, area }: JobSettings,
    frames: Iterable<number>,
    private readonly fixedBucket?: number,
  ) {
    this.steps = frameSteps(render, area);
    this.cost = guessedCost(render.samples * CELL_SIZE * CELL_SIZE);
    this.cellsPerFrame = cellCountOf(this.steps[0].area);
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
    for (const steps of this.begun.values()) {
      for (const { step, grid } of steps) sum += (step.share * grid.done) / grid.total;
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
    const current = frame === undefined ? undefined : currentOf(this.begin(frame));
    if (frame === undefined || !current) return undefined;
    const { step, grid } = current;
    const rect = grid.take(step.bucketSide ? Infinity : this.sizeFor(this.freeCells, capacity));
    return rect && { kind: step.kind, frame, rect };
  }

  /** The grid that a bucket belongs to; none if its frame is done or is not the job's. */
  gridOf({ kind, frame }: Omit<Bucket, "rect">): CellGrid | undefined {
    return this.begin(frame).find(({ step }) => step.kind === kind)?.grid;
  }

  isTraced(frame: number): boolean {
    return currentOf(this.begun.get(frame) ?? [])?.step.kind !== "trace" && !this.unbegun.has(frame);
  }

  /** Counts a stored bucket, and tells whether it was the last of its frame. */
  finish(frame: number, { kind, rect, ms, threads }: BucketRecord): boolean {
    const grid = this.gridOf({ kind, frame });
    if (!grid) return false;
    grid.finish(rect);
    if (kind === "trace") this.cost = costAfter(this.cost, cellCountOf(rect), ms * threads);
    return !currentOf(this.begin(frame)) && this.begun.delete(frame);
  }

  /** How long a worker with this many threads should need. */
  expectedMs(rect: Rect, threads: number): number {
    return (cellCountOf(rect) * expectedCellMs(this.cost)) / threads;
  }

  private get freeCells(): number {
    let cells = this.unbegun.size * this.cellsPerFrame;
    for (const [{ grid }] of this.begun.values()) cells += grid.free;
    return cells;
  }

  private get tileSide(): number {
    return Math.min(this.fixedBucket ?? LARGEST_BUCKET, LARGEST_FIXED_BUCKET);
  }

  private get tileCells(): number {
    return cellCountOf({ x: 0, y: 0, width: this.tileSide, height: this.tileSide });
  }

  private sizeFor(freeCells: number, capacity: Capacity): number {
    return this.fixedBucket === undefined ? bucketCells(this.cost, freeCells, capacity) : Infinity;
  }

  private nextBegun(): number | undefined {
    for (const [frame, steps] of this.begun) if (currentOf(steps)?.grid.free) return frame;
    return undefined;
  }

  /** Empty if the frame is done or is not the job's. */
  private begin(frame: number): StepWork[] {
    if (this.unbegun.delete(frame)) {
      const work = this.steps.map((step) => ({
        step,
        grid: new CellGrid(step.area, step.bucketSide ?? this.tileSide),
      }));
      this.begun.set(frame, work);
    }
    return this.begun.get(frame) ?? [];
  }
}
