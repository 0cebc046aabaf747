/** The workers that take buckets now. */
export interface Capacity {
  workers: number;
  /** How many of them hold no task. */
  idle: number;
  /** Of an average worker. */
  threads: number;
  /** Of the largest. Absent: enough for any scene. */
  memoryBytes?: number;
  /** How long a bucket should take. */
  bucketMs: number;
}

/** What a job's cells have cost, in milliseconds of one thread. */
export interface CellCost {
  cells: number;
  totalMs: number;
  /** For one cell: an exponential moving average. */
  recentMs: number;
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

export function guessedCost(samplesPerCell: number): CellCost {
  return { cells: 0, totalMs: 0, recentMs: samplesPerCell * GUESSED_SAMPLE_MS };
}

export function costAfter(before: CellCost, cells: number, threadMs: number): CellCost {
  const recentMs = before.cells === 0 ? threadMs / cells : (before.recentMs + threadMs / cells) / 2;
  return { cells: before.cells + cells, totalMs: before.totalMs + threadMs, recentMs };
}

/** It errs high, since a bucket that is too long costs more than one that is too short. */
export function expectedCellMs({ cells, totalMs, recentMs }: CellCost): number {
  return Math.max(recentMs, cells && totalMs / cells, 1e-3);
}

/** Guided self-scheduling, capped at `bucketMs`: the most cells for the next bucket. */
export function bucketCells(cost: CellCost, freeCells: number, { workers, threads, bucketMs }: Capacity): number {
  const cellsIn = (ms: number): number => (ms * threads) / expectedCellMs(cost);
  const least = cellsIn(Math.max(SHORTEST_MS, workers * COORDINATOR_MS));
  const share = freeCells / (LAST_ROUNDS * Math.max(1, workers));
  return Math.max(threads, HALVING_ALLOWANCE * Math.min(cellsIn(bucketMs), Math.max(least, share)));
}
