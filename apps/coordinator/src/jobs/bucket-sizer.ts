import { CELL_SIZE } from "@rayfarm/core/tile";

/** The workers that take buckets now. */
export interface Capacity {
  workers: number;
  /** Of an average worker. */
  threads: number;
  /** How long a bucket should take. */
  bucketMs: number;
}

/** Until a bucket has been timed, a sample is taken to cost a thread this much: ten times the usual. */
const GUESSED_SAMPLE_MS = 0.01;

/** Shorter buckets would spend too much of their time on messages. */
const SHORTEST_MS = 40;

/** What the coordinator needs for a bucket, which bounds how short a large farm's buckets can be. */
const COORDINATOR_MS = 1;

/** Toward the end of a job, each worker still gets about this many buckets, so that all finish together. */
const LAST_ROUNDS = 3;

/** Halving yields between half and all of the size that is asked for. */
const HALVING_ALLOWANCE = 1.4;

/** Learns what a job's cells cost, and sizes its buckets by that. */
export class BucketSizer {
  private threadMs = 0;
  private cells = 0;
  private recentCost: number;

  constructor(samples: number) {
    this.recentCost = samples * CELL_SIZE * CELL_SIZE * GUESSED_SAMPLE_MS;
  }

  /** Milliseconds of one thread for a cell. It errs high, since a bucket that is too long costs the more. */
  get cost(): number {
    return Math.max(this.recentCost, this.cells && this.threadMs / this.cells, 1e-3);
  }

  record(cells: number, threadMs: number): void {
    const cost = threadMs / cells;
    this.recentCost = this.cells === 0 ? cost : (this.recentCost + cost) / 2;
    this.cells += cells;
    this.threadMs += threadMs;
  }

  /** The most cells for the next bucket. */
  size(freeCells: number, { workers, threads, bucketMs }: Capacity): number {
    const cellsIn = (ms: number): number => (ms * threads) / this.cost;
    const least = cellsIn(Math.max(SHORTEST_MS, workers * COORDINATOR_MS));
    const share = freeCells / (LAST_ROUNDS * Math.max(1, workers));
    return Math.max(threads, HALVING_ALLOWANCE * Math.min(cellsIn(bucketMs), Math.max(least, share)));
  }
}
