/** The statistics of a cell's pixels while its batches are traced. Samples are added in their order. */
import * as jit from "@rayfarm/jit";
import { type Bool, type Float, float, forRange, type Int, loadFloats, ROW, store, struct, when } from "@rayfarm/jit";
import { hasConverged } from "../film/adaptive.js";
import { Guides } from "../film/guides.js";
import { BATCH_SAMPLES, Closeness, type ColorEstimator, type Pixel } from "../film/pixel.js";
import type { State, StateFields, Values } from "../integrator/state.js";
import { CELL_SIZE, type SumsKind } from "../tile.js";
import type { BatchMemory } from "./batch-memory.js";
import { CLOSENESS_BYTES, keepCentral } from "./central.js";
import { addCoverage, ENTRY_BYTES, readCoverage } from "./coverage.js";
import { RECORD_BYTES } from "./records.js";

const Progress = struct({
  samples: "int",
  /** 1 once adaptive sampling has found the pixel clean enough. */
  stopped: "int",
  /** The last `relativeVariance`. */
  variance: "float",
  padding: "int",
});

type Statistic = "sum" | "sumOfSquares" | "sumOfBatchSquares" | "first" | "central" | "coverage";

/** Squares of more than this would overflow when they are summed. */
const MAX_SQUARED = 1e15;

/**
 * One statistic of one state, in an array with an entry for each pixel. Two more arrays follow: the statistic of the
 * whole batches alone, and the sum of a batch that was cut short. Going on from those rounds as one render does.
 */
interface Column {
  state: State;
  statistic: Statistic;
  offset: number;
  /** Of one pixel's entry. */
  bytes: number;
}

/** Four numbers of a column, for one pixel. */
interface Row {
  statistic: Statistic;
  isGuide: boolean;
  /** Its offset in a path's record. */
  source: number;
  total: Int;
  closed: Int;
  open: Int;
}

/** Samples `first` up to `end`. With `guidesOnly` the pixels have had them already, but without the denoiser's guides. */
export interface Batch {
  first: Int;
  end: Int;
  guidesOnly: Bool;
}

const CELL_PIXELS = CELL_SIZE * CELL_SIZE;

const squaredIf = (wanted: boolean, row: Float): Float => (wanted ? row.min(MAX_SQUARED).square() : row);

/** The others do not depend on where batches end. */
const isSummed = ({ statistic }: Pick<Row, "statistic">): boolean => statistic.startsWith("sum");

const totalOf = (row: Row, batchSum: Float): Float =>
  isSummed(row)
    ? loadFloats(row.closed).add(squaredIf(row.statistic === "sumOfBatchSquares", batchSum))
    : loadFloats(row.closed);

const isMidBatch = (samples: Int): Bool => samples.and(BATCH_SAMPLES - 1).ne(0);

/** Where a cell's saved sums lie, and their kind. */
interface SavedSums {
  address: Int;
  samples: Int;
  hasGuides: Bool;
}

/** Adds one pixel's paths, whose records start at `records`. */
function addBatch(rows: Row[], records: Int, { first, end }: Batch): void {
  const summed = rows.filter(isSummed);
  const sums = summed.map(({ open }) => jit.variable(loadFloats(open)));
  forRange(records, records.add(end.sub(first).mul(RECORD_BYTES)), RECORD_BYTES, (record) => {
    summed.forEach(({ statistic, source }, row) =>
      sums[row].update((sum) => sum.add(squaredIf(statistic === "sumOfSquares", loadFloats(record, source)))),
    );
  });
  summed.forEach((row, index) => {
    const total = totalOf(row, sums[index].get());
    store(row.total, total);
    when(
      isMidBatch(end),
      () => store(row.open, sums[index].get()),
      () => {
        store(row.closed, total);
        store(row.open, float(0).spread());
      },
    );
  });
  for (const { source, total, closed } of rows.filter(({ statistic }) => statistic === "first")) {
    when(first.eq(0), () => [total, closed].forEach((address) => store(address, loadFloats(records, source))));
  }
  for (const { total, closed } of rows.filter(({ statistic }) => statistic === "central" || statistic === "coverage"))
    store(total, loadFloats(closed));
}

export class CellFilm {
  readonly #progress: number;
  readonly #columns: Column[] = [];

  constructor(
    readonly memory: BatchMemory,
    readonly adaptive: boolean,
  ) {
    this.#progress = memory.layout.reserve(CELL_PIXELS * Progress.size);
  }

  #progressAt(workspace: Int, index: Int): jit.StructView<typeof Progress.fields> {
    return Progress.at(workspace.add(index.mul(Progress.size)), this.#progress);
  }

  #columnOf(state: State, statistic: Statistic, bytes: number): Column {
    const known = this.#columns.find((column) => column.state === state && column.statistic === statistic);
    if (known !== undefined) return known;
    const column = { state, statistic, bytes, offset: this.memory.layout.reserve(3 * CELL_PIXELS * bytes) };
    this.#columns.push(column);
    return column;
  }

  /** A statistic is kept from when it is first asked for: so stage whatever reads pixels before `load`, `add` and `save`. */
  pixelAt(workspace: Int, index: Int): Pixel {
    const reader =
      (statistic: Statistic) =>
      <F extends StateFields>(state: State<F>): Values<F> => {
        const { rows } = this.memory.paths.placeOf(state);
        const column = this.#columnOf(state, statistic, rows.size);
        return rows.at(workspace.add(index.mul(rows.size)), column.offset).read() as Values<F>;
      };
    const samples = this.#progressAt(workspace, index).get("samples").toFloat();
    return {
      samples,
      sum: reader("sum"),
      sumOfSquares: reader("sumOfSquares"),
      sumOfBatchSquares: reader("sumOfBatchSquares"),
      first: reader("first"),
      central: <F extends StateFields>(state: State<F>): Values<F> => {
        const [{ rows }] = [state, Closeness].map((each) => this.memory.paths.placeOf(each));
        const { offset, bytes } = this.#columnOf(state, "central", CLOSENESS_BYTES + rows.size);
        return rows.at(workspace.add(index.mul(bytes)), offset + CLOSENESS_BYTES).read() as Values<F>;
      },
      coverage: (state, count) => {
        const { offset, bytes } = this.#columnOf(state, "coverage", count * ENTRY_BYTES);
        return readCoverage({ address: workspace.add(index.mul(bytes)).add(offset), bytes });
      },
      mean: (sum) => sum.div(jit.vec3(samples)),
    };
  }

  /** Does `step` if the pixel takes part in the batch. */
  ifSampling(workspace: Int, index: Int, { first, guidesOnly }: Batch, step: () => void): void {
    if (!this.adaptive) return step();
    const { samples, stopped } = this.#progressAt(workspace, index).read();
    when(guidesOnly.and(samples.gt(first)).or(guidesOnly.not().and(stopped.eq(0))), step);
  }

  #forEachSampling(workspace: Int, pixels: Int, step: (index: Int) => void): void {
    forRange(0, pixels, 1, (index) => when(this.#progressAt(workspace, index).get("stopped").eq(0), () => step(index)));
  }

  #rowsAt(workspace: Int, index: Int): Row[] {
    return this.#columns.flatMap(({ state, statistic, offset, bytes }) => {
      const source = this.memory.paths.placeOf(state).offset;
      return Array.from({ length: bytes / ROW }, (_, row) => {
        const [total, closed, open] = [0, 1, 2].map((array) =>
          workspace.add(index.mul(bytes)).add(offset + array * CELL_PIXELS * bytes + row * ROW),
        );
        return { statistic, isGuide: state === Guides, source: source + row * ROW, total, closed, open };
      });
    });
  }

  get hasGuides(): boolean {
    return this.#columns.some(({ state }) => state === Guides);
  }

  /**
   * The size of a cell's saved sums. For each pixel they hold its progress if sampling is adaptive, and its rows, twice
   * as many in mid-batch. The guides' rows follow those of all pixels, so kernels with and without them read each other's.
   */
  sumsBytes({ samples, hasGuides }: SumsKind): number {
    const columns = this.#columns.filter(({ state }) => hasGuides || state !== Guides);
    const rowBytes = columns.reduce((sum, { bytes }) => sum + bytes, 0);
    return CELL_PIXELS * ((this.adaptive ? Progress.size : 0) + rowBytes * (samples % BATCH_SAMPLES === 0 ? 1 : 2));
  }

  /** Calls `copy` with each address in the film and its place in the saved sums. */
  #forEachSaved(workspace: Int, sums: SavedSums, copy: (inFilm: Int, inSums: Int) => void): void {
    const next = jit.uniformVariable(sums.address);
    const visit = (address: Int): void => {
      copy(address, next.get());
      next.update((place) => place.add(ROW));
    };
    const visitRows = (ofGuides: boolean): void =>
      forRange(0, CELL_PIXELS, 1, (index) => {
        if (this.adaptive && !ofGuides) visit(workspace.add(index.mul(Progress.size)).add(this.#progress));
        const rows = this.#rowsAt(workspace, index).filter(({ isGuide }) => isGuide === ofGuides);
        for (const { closed } of rows) visit(closed);
        when(isMidBatch(sums.samples), () => rows.forEach(({ open }) => visit(open)));
      });
    visitRows(false);
    if (this.hasGuides) when(sums.hasGuides, () => visitRows(true));
  }

  /** With no samples in `sums`, it clears the cell. */
  load(workspace: Int, sums: SavedSums): void {
    forRange(0, CELL_PIXELS, 1, (index) => {
      this.#progressAt(workspace, index).write({ samples: sums.samples, stopped: 0, variance: 0, padding: 0 });
      for (const { total, closed, open } of this.#rowsAt(workspace, index)) {
        for (const address of [total, closed, open]) store(address, float(0).spread());
      }
    });
    when(sums.samples.ne(0), () => {
      this.#forEachSaved(workspace, sums, (inFilm, inSums) => store(inFilm, jit.loadInts(inSums)));
      forRange(0, CELL_PIXELS, 1, (index) => {
        for (const row of this.#rowsAt(workspace, index)) store(row.total, totalOf(row, loadFloats(row.open)));
      });
    });
  }

  save(workspace: Int, sums: SavedSums): void {
    this.#forEachSaved(workspace, sums, (inFilm, inSums) => store(inSums, jit.loadInts(inFilm)));
  }

  /** Updates the statistics that take no sums of batches. Those are in the second arrays, which `addBatch` then copies. */
  #addOneByOne(workspace: Int, index: Int, records: [start: Int, end: Int]): void {
    const { paths } = this.memory;
    for (const { state, statistic, offset, bytes } of this.#columns) {
      const address = workspace.add(index.mul(bytes)).add(offset + CELL_PIXELS * bytes);
      const source = { offset: paths.placeOf(state).offset, bytes: paths.placeOf(state).rows.size };
      if (statistic === "coverage") addCoverage({ address, bytes }, records, source);
      if (statistic === "central")
        keepCentral(address, records, { ...source, closeness: paths.placeOf(Closeness).offset });
    }
  }

  /** The batch has a path for each sample of each pixel that takes part, in turn. Gives how many paths that is. */
  add(workspace: Int, pixels: Int, batch: Batch): Int {
    const samples = batch.end.sub(batch.first);
    const count = jit.uniformVariable(jit.int(0));
    forRange(0, pixels, 1, (index) =>
      this.ifSampling(workspace, index, batch, () => {
        const first = this.memory.paths.firstPath(workspace).add(count.get().mul(RECORD_BYTES));
        count.update((paths) => paths.add(samples));
        const rows = this.#rowsAt(workspace, index);
        const addRows = (ofGuides: boolean): void =>
          addBatch(
            rows.filter(({ isGuide }) => isGuide === ofGuides),
            first,
            batch,
          );
        when(batch.guidesOnly.not(), () => {
          this.#progressAt(workspace, index).write({ samples: batch.end });
          this.#addOneByOne(workspace, index, [first, first.add(samples.mul(RECORD_BYTES))]);
          addRows(false);
        });
        if (this.hasGuides) addRows(true);
      }),
    );
    return count.get();
  }

  /** Stops the pixels that are clean enough after `samples`, and tells whether all now are. */
  stopConverged(workspace: Int, pixels: Int, samples: Int, color: ColorEstimator): Bool {
    this.#forEachSampling(workspace, pixels, (index) =>
      this.#progressAt(workspace, index).write({ variance: color.relativeVariance(this.pixelAt(workspace, index)) }),
    );
    const total = jit.uniformVariable(float(0));
    forRange(0, pixels, 1, (index) =>
      total.update((sum) => sum.add(this.#progressAt(workspace, index).get("variance"))),
    );
    const cellVariance = total.get().div(pixels.toFloat());

    const allStopped = jit.uniformVariable(jit.bool(true));
    this.#forEachSampling(workspace, pixels, (index) => {
      const progress = this.#progressAt(workspace, index);
      const stops = hasConverged(progress.get("variance"), cellVariance, samples.toFloat());
      progress.write({ stopped: stops.toInt() });
      allStopped.update((old) => old.and(stops));
    });
    return allStopped.get();
  }
}
