import { CELL_SIZE, type Rect } from "@rayfarm/core/tile";
import { areaOf, intersect, planBuckets } from "@rayfarm/image";

const FREE = 0;
const TAKEN = 1;
const DONE = 2;

const cellsAlong = (pixels: number): number => Math.ceil(pixels / CELL_SIZE);

export const cellCountOf = ({ width, height }: Rect): number => cellsAlong(width) * cellsAlong(height);

/** Past this many, tiles are taken row by row, as they are made. */
const MOST_SORTED_TILES = 20_000;

/** States are allocated in bands of this many rows of cells, when first used: a large farm has many frames barely begun. */
const BAND_ROWS = 8;

/** What the grids of one step share across a job's frames, so that nothing is done or kept once for each frame. */
export class GridSet {
  /** How many cells are in each state, over the grids that are open. */
  readonly counts = [0, 0, 0];
  private sorted?: Rect[];

  constructor(
    readonly area: Rect,
    readonly tileSide: number,
  ) {}

  get free(): number {
    return this.counts[FREE];
  }

  /** How many whole grids the finished cells add up to. */
  get gridsDone(): number {
    return this.counts[DONE] / cellCountOf(this.area);
  }

  tiles(): Iterator<Rect, undefined> {
    const { area, tileSide } = this;
    if (areaOf(area) / tileSide / tileSide >= MOST_SORTED_TILES) return planBuckets(area, tileSide);
    this.sorted ??= [...planBuckets(area, tileSide)].sort((a, b) => offCentre(a, area) - offCentre(b, area));
    return this.sorted.values();
  }
}

/**
 * Which cells of an area are free, taken or done. Buckets are cut from it on demand by halving square tiles, from the
 * middle outward: the costly part of a picture tends to lie there, so sizes learnt there are safe for the rest.
 */
export class CellGrid {
  readonly area: Rect;
  readonly total: number;
  /** How many cells are in each state. */
  private readonly counts: number[];
  /** An absent band is all free. */
  private readonly bands: (Uint8Array | undefined)[];
  private readonly tiles: Iterator<Rect, undefined>;
  /** Every free cell lies in one of these or in a tile still to come. The last is next. */
  private readonly pieces: Rect[] = [];

  constructor(private readonly set: GridSet) {
    this.area = set.area;
    this.total = cellCountOf(set.area);
    this.counts = [this.total, 0, 0];
    set.counts[FREE] += this.total;
    this.bands = Array.from({ length: Math.ceil(cellsAlong(set.area.height) / BAND_ROWS) });
    this.tiles = set.tiles();
  }

  /** Takes its cells out of its set's counts. It must not be changed afterwards. */
  close(): void {
    this.counts.forEach((count, state) => (this.set.counts[state] -= count));
  }

  get free(): number {
    return this.counts[FREE];
  }

  get done(): number {
    return this.counts[DONE];
  }

  /** Whether `rect` is made of this grid's cells. */
  fits(rect: Rect): boolean {
    const { area } = this;
    const whole = (start: number, length: number, end: number): boolean =>
      start % CELL_SIZE === 0 && (length % CELL_SIZE === 0 || start + length === end);
    return (
      areaOf(intersect(rect, area)) === areaOf(rect) &&
      whole(rect.x, rect.width, area.x + area.width) &&
      whole(rect.y, rect.height, area.y + area.height)
    );
  }

  /** A rectangle of free cells: at least one, and otherwise at most `mostCells`. */
  take(mostCells: number): Rect | undefined {
    while (this.free > 0) {
      const rect = this.pieces.pop() ?? this.tiles.next().value;
      if (!rect) break;
      const free = this.count(rect, FREE);
      if (free === 0) continue;
      if (free === cellCountOf(rect) && free <= Math.max(1, mostCells)) {
        this.reserve(rect);
        return rect;
      }
      this.pieces.push(...halve(rect).sort((a, b) => offCentre(b, this.area) - offCentre(a, this.area)));
    }
    return undefined;
  }

  /** The same around one pixel, out of turn; none if some of those cells are not free. */
  takeAround(x: number, y: number, mostCells: number): Rect | undefined {
    const holdsIt = (rect: Rect): boolean => areaOf(intersect(rect, { x, y, width: 1, height: 1 })) > 0;
    const side = cellsAlong(this.set.tileSide) * CELL_SIZE;
    const corner = { x: x - ((x - this.area.x) % side), y: y - ((y - this.area.y) % side) };
    let rect = intersect({ ...corner, width: side, height: side }, this.area);
    while (cellCountOf(rect) > Math.max(1, mostCells)) [rect] = halve(rect).filter(holdsIt);
    if (this.count(rect, FREE) < cellCountOf(rect)) return undefined;
    this.reserve(rect);
    return rect;
  }

  reserve(rect: Rect): void {
    this.change(rect, FREE, TAKEN);
  }

  /** Its unfinished cells are the next to be taken. */
  release(rect: Rect): void {
    if (this.change(rect, TAKEN, FREE) > 0) this.pieces.push(rect);
  }

  finish(rect: Rect): void {
    this.change(rect, TAKEN, DONE);
    this.change(rect, FREE, DONE);
  }

  doneIn(rect: Rect): number {
    return this.count(rect, DONE);
  }

  /** The share of its pixels that is not done. */
  undoneShareOf(rect: Rect): number {
    if (this.doneIn(rect) === 0) return 1;
    const undone = [...planBuckets(rect, CELL_SIZE)].filter((cell) => this.doneIn(cell) === 0);
    return undone.reduce((sum, cell) => sum + areaOf(cell), 0) / areaOf(rect);
  }

  private count(rect: Rect, state: number): number {
    return this.change(rect, state, state);
  }

  /** Gives the number of cells that were in state `from`. */
  private change(rect: Rect, from: number, to: number): number {
    const { bands, area } = this;
    const stride = cellsAlong(area.width);
    const columns = cellsAlong(rect.width);
    const [left, top] = [(rect.x - area.x) / CELL_SIZE, (rect.y - area.y) / CELL_SIZE];
    let changed = 0;
    for (let row = top; row < top + cellsAlong(rect.height); row++) {
      const states = (bands[Math.floor(row / BAND_ROWS)] ??= new Uint8Array(BAND_ROWS * stride));
      const start = (row % BAND_ROWS) * stride + left;
      for (let cell = start; cell < start + columns; cell++) {
        if (states[cell] !== from) continue;
        states[cell] = to;
        changed++;
      }
    }
    for (const counts of [this.counts, this.set.counts]) {
      counts[from] -= changed;
      counts[to] += changed;
    }
    return changed;
  }
}

/** Grows with the distance between the two centres. */
function offCentre(rect: Rect, area: Rect): number {
  const across = 2 * (rect.x - area.x) + rect.width - area.width;
  const down = 2 * (rect.y - area.y) + rect.height - area.height;
  return across * across + down * down;
}

/** Cuts between cells, across the longer side. */
function halve(rect: Rect): Rect[] {
  const [start, length] = rect.width >= rect.height ? (["x", "width"] as const) : (["y", "height"] as const);
  const first = Math.floor(cellsAlong(rect[length]) / 2) * CELL_SIZE;
  return [
    { ...rect, [length]: first },
    { ...rect, [start]: rect[start] + first, [length]: rect[length] - first },
  ];
}
