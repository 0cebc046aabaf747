import { CELL_SIZE, type Rect } from "@rayfarm/core/tile";
import { areaOf } from "@rayfarm/image";
import type { JobSettings } from "@rayfarm/protocol";
import { frameSteps, GUESSED_DENOISE_MS_PER_PIXEL, type Bucket, type FrameStep } from "@rayfarm/render/steps";
import { bucketCells, costAfter, expectedCellMs, guessedCost } from "../scheduling/bucket-size.js";
import type { Capacity, CellCost } from "../scheduling/bucket-size.js";
import { CostMap } from "../scheduling/cost-map.js";
import type { BucketRecord } from "../store/bucket-store.js";
import { CellGrid, cellCountOf, GridSet } from "./cell-grid.js";

/** In pixels. These bound the size of an upload. */
const LARGEST_BUCKET = 512;
export const LARGEST_FIXED_BUCKET = 1024;

/** A long job starts with small buckets on a grid of this many each way, so that its time left rests on the whole picture. */
const PROBES_ACROSS = 4;

/** A job is long if its first frame is guessed to take this many buckets. */
const PROBED_BUCKETS = 60;

/** A frame has one of these for each of its steps, in order. */
interface StepWork {
  step: FrameStep;
  grid: CellGrid;
  threadMs: number;
}

/** The step that a frame has reached; none if it is done. */
const currentOf = (steps: StepWork[]): StepWork | undefined => steps.find(({ grid }) => grid.done < grid.total);

/** What is left to do in a job. A frame takes memory only from its first bucket to its last. */
export class JobWork {
  private readonly steps: FrameStep[];
  /** One for each step. Their running totals keep the cost of a bucket independent of how many frames are begun. */
  private readonly gridSets: GridSet[];
  /** Of tracing. */
  private cost: CellCost;
  private readonly costMap: CostMap;
  /** Of denoising. */
  private readonly denoised = { pixels: 0, threadMs: 0 };
  private probesLeft = PROBES_ACROSS * PROBES_ACROSS;
  /** Their corners. They lie where the picture is cheap too, so buckets are not sized by them. */
  private readonly probes = new Set<string>();
  private readonly cellsPerFrame: number;
  /** In rising order of frame, but for those that a restart brings back. */
  private readonly begun = new Map<number, StepWork[]>();
  private readonly unbegun: Set<number>;
  /** Unset when it must be looked for again. */
  private lowestBegun?: number;

  /** `frames` are those that are not done, in rising order. */
  constructor(
    { render, area }: JobSettings,
    frames: Iterable<number>,
    private readonly fixedBucket?: number,
  ) {
    this.steps = frameSteps(render, area);
    this.gridSets = this.steps.map(({ area, bucketSide }) => new GridSet(area, bucketSide ?? this.tileSide));
    this.cost = guessedCost(render.samples * CELL_SIZE * CELL_SIZE);
    this.cellsPerFrame = cellCountOf(this.steps[0].area);
    this.costMap = new CostMap(this.steps[0].area);
    this.unbegun = new Set(frames);
  }

  get framesLeft(): number {
    return this.begun.size + this.unbegun.size;
  }

  get begunFrames(): number[] {
    return [...this.begun.keys()].sort((a, b) => a - b);
  }

  get firstFrame(): number | undefined {
    return (this.lowestBegun ??= this.begunFrames.at(0)) ?? this.unbegun.values().next().value;
  }

  /** How many frames the finished parts of the begun ones add up to. */
  get partialFrames(): number {
    return this.steps.reduce((sum, { share }, index) => sum + share * this.gridSets[index].gridsDone, 0);
  }

  get hasFreeCells(): boolean {
    return this.unbegun.size > 0 || this.nextBegun() !== undefined;
  }

  /** About how many buckets are still to be cut. */
  bucketsLeft(capacity: Capacity): number {
    return Math.ceil(this.freeCells / Math.min(this.sizeFor(Infinity, capacity), this.tileCells, this.cellsPerFrame));
  }

  /** How many frames' worth of each step is left. */
  get stepsLeft(): { kind: FrameStep["kind"]; frames: number }[] {
    return this.steps.map(({ kind }, index) => ({ kind, frames: this.framesLeft - this.gridSets[index].gridsDone }));
  }

  /** The next bucket of the earliest frame that has one, and is wanted. */
  take(capacity: Capacity, isWanted?: (frame: number) => boolean): Bucket | undefined {
    const frame = this.nextBegun(isWanted) ?? this.unbegun.values().next().value;
    return frame === undefined ? undefined : this.takeFrom(frame, capacity);
  }

  takeFrom(frame: number, capacity: Capacity): Bucket | undefined {
    const current = currentOf(this.begin(frame));
    if (!current) return undefined;
    const { step, grid } = current;
    const cells = step.bucketSide ? Infinity : this.sizeFor(this.freeCells, capacity);
    const rect = this.takeProbe(frame, grid, cells, capacity) ?? grid.take(cells);
    return rect && { kind: step.kind, frame, rect };
  }

  /** Gives up a frame: it has failed, or another job has it. False if it was not left to do. */
  drop(frame: number): boolean {
    return this.end(frame) || this.unbegun.delete(frame);
  }

  isBegun(frame: number): boolean {
    return this.begun.has(frame);
  }

  /** Whether the frame waits only for buckets that are under way before its next step can start. */
  isBetweenSteps(frame: number): boolean {
    const steps = this.begun.get(frame) ?? [];
    const current = currentOf(steps);
    return current !== undefined && current.grid.free === 0 && current !== steps.at(-1);
  }

  /** For each step, the milliseconds of one thread that it still needs: for one frame, or else for all. */
  threadMsLeft(frame?: number): { step: FrameStep; threadMs: number }[] {
    const begun = frame === undefined ? [...this.begun.values()] : [this.begun.get(frame) ?? []];
    return this.steps.map((step, index) => {
      const frameMs = this.frameMsOf(step);
      let threadMs = frame === undefined ? this.unbegun.size * frameMs : 0;
      for (const { grid, threadMs: spent } of begun.flatMap((steps) => steps[index] ?? [])) {
        const evenly = frameMs * (1 - grid.done / grid.total);
        // A frame may cost more than the average one, and still have cells to do.
        threadMs += step.kind === "trace" && evenly > 0 ? Math.max(frameMs - spent, evenly / 20) : evenly;
      }
      return { step, threadMs };
    });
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
    const work = this.begin(frame).find(({ step }) => step.kind === kind);
    if (!work) return false;
    work.grid.finish(rect);
    work.threadMs += ms * threads;
    if (kind === "trace") {
      this.costMap.add(rect, ms * threads);
      if (!this.probes.delete(`${frame} ${rect.x} ${rect.y}`))
        this.cost = costAfter(this.cost, cellCountOf(rect), ms * threads);
    } else {
      this.denoised.pixels += areaOf(rect);
      this.denoised.threadMs += ms * threads;
    }
    return !currentOf(this.begin(frame)) && this.end(frame);
  }

  /** How long a worker with this many threads should need. */
  expectedMs(rect: Rect, threads: number): number {
    return (cellCountOf(rect) * expectedCellMs(this.cost)) / threads;
  }

  private frameMsOf({ kind, area }: FrameStep): number {
    if (kind === "trace") return this.costMap.frameMs;
    const { pixels, threadMs } = this.denoised;
    return areaOf(area) * (pixels > 0 ? threadMs / pixels : GUESSED_DENOISE_MS_PER_PIXEL);
  }

  private takeProbe(frame: number, grid: CellGrid, cells: number, { threads, bucketMs }: Capacity): Rect | undefined {
    const isLong = grid.total * expectedCellMs(this.cost) > PROBED_BUCKETS * bucketMs * threads;
    if (this.probesLeft === 0 || this.cost.cells > 0 || !isLong || cells === Infinity) return undefined;
    const probe = --this.probesLeft;
    const { x, y, width, height } = grid.area;
    const along = (index: number, length: number): number => Math.floor(((index + 0.5) * length) / PROBES_ACROSS);
    const rect = grid.takeAround(
      x + along(probe % PROBES_ACROSS, width),
      y + along(Math.floor(probe / PROBES_ACROSS), height),
      Math.min(cells, grid.total / 256),
    );
    if (rect) this.probes.add(`${frame} ${rect.x} ${rect.y}`);
    return rect;
  }

  private get freeCells(): number {
    return this.unbegun.size * this.cellsPerFrame + this.gridSets[0].free;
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

  private nextBegun(isWanted?: (frame: number) => boolean): number | undefined {
    for (const [frame, steps] of this.begun)
      if (currentOf(steps)?.grid.free && (isWanted?.(frame) ?? true)) return frame;
    return undefined;
  }

  /** Empty if the frame is done or is not the job's. */
  private begin(frame: number): StepWork[] {
    if (this.unbegun.delete(frame)) {
      const work = this.steps.map((step, index) => ({
        step,
        threadMs: 0,
        grid: new CellGrid(this.gridSets[index]),
      }));
      this.begun.set(frame, work);
      if (frame < (this.lowestBegun ?? -Infinity)) this.lowestBegun = frame;
    }
    return this.begun.get(frame) ?? [];
  }

  /** False if the frame was not begun. */
  private end(frame: number): boolean {
    for (const { grid } of this.begun.get(frame) ?? []) grid.close();
    if (frame === this.lowestBegun) this.lowestBegun = undefined;
    return this.begun.delete(frame);
  }
}
