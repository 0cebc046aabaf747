import { CELL_SIZE } from "@rayfarm/core/tile";

/** Long enough to take a task, start it and report its frame's key. */
const LEAD_MS = 40;

/** Cells differ in cost, so an estimate counts only once this little is left. A bucket held early idles another worker. */
const LAST_SHARE = 1 / 4;

/** Tells when to fetch the next bucket, so that it arrives as this one ends. */
export class Prefetch {
  private left: number;
  private reportedAt: number;
  private isDone = false;

  constructor(
    private readonly pixels: number,
    private readonly threads: number,
    private readonly startedAt: number,
  ) {
    this.left = pixels;
    this.reportedAt = startedAt;
  }

  /** Takes the pixels that were finished since the last call. True once, when the time has come. */
  isDue(finished: number, now: number): boolean {
    this.left -= finished;
    const meanMs = (now - this.startedAt) / (this.pixels - this.left);
    const recentMs = (now - this.reportedAt) / finished;
    this.reportedAt = now;
    if (this.isDone || this.left > LAST_SHARE * this.pixels) return false;
    const isOnLastCells = this.left <= this.threads * CELL_SIZE * CELL_SIZE;
    return (this.isDone = isOnLastCells || this.left * Math.min(meanMs, recentMs) <= LEAD_MS);
  }
}
