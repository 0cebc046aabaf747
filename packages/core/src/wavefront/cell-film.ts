/** The statistics of a cell's pixels while its batches are traced. Samples are added in their order. */
import * as jit from "@rayfarm/jit";
import { type Bool, type Float, float, forRange, type Int, loadFloats, ROW, store, struct, when } from "@rayfarm/jit";
import { hasConverged } from "../film/adaptive.js";
import type { ColorEstimator, Pixel } from "../film/pixel.js";
import type { State, StateFields, Values } from "../integrator/state.js";
import { CELL_SIZE } from "../tile.js";
import type { BatchMemory } from "./batch-memory.js";
import { RECORD_BYTES } from "./records.js";

const Progress = struct({
  samples: "int",
  /** 1 once adaptive sampling has found the pixel clean enough. */
  stopped: "int",
  /** The last `relativeVariance`. */
  variance: "float",
});

type Statistic = "sum" | "sumOfSquares" | "sumOfBatchSquares" | "first";

/** Squares of more than this would overflow when they are summed. */
const MAX_SQUARED = 1e15;

/** One statistic of one state, in an array with an entry for each pixel. */
interface Column {
  state: State;
  statistic: Statistic;
  offset: number;
}

export class CellFilm {
  readonly #progress: number;
  readonly #columns: Column[] = [];

  constructor(
    readonly memory: BatchMemory,
    readonly adaptive: boolean,
  ) {
    this.#progress = memory.layout.reserve(CELL_SIZE * CELL_SIZE * Progress.size);
  }

  #progressAt(workspace: Int, index: Int): jit.StructView<typeof Progress.fields> {
    return Progress.at(workspace.add(index.mul(Progress.size)), this.#progress);
  }

  /** A statistic is kept from when it is first asked for: so stage whatever reads pixels before `clear` and `add`. */
  pixelAt(workspace: Int, index: Int): Pixel {
    const reader =
      (statistic: Statistic) =>
      <F extends StateFields>(state: State<F>): Values<F> => {
        const { rows } = this.memory.paths.placeOf(state);
        let column = this.#columns.find((known) => known.state === state && known.statistic === statistic);
        if (column === undefined) {
          column = { state, statistic, offset: this.memory.layout.reserve(CELL_SIZE * CELL_SIZE * rows.size) };
          this.#columns.push(column);
        }
        return rows.at(workspace.add(index.mul(rows.size)), column.offset).read() as Values<F>;
      };
    const samples = this.#progressAt(workspace, index).get("samples").toFloat();
    return {
      samples,
      sum: reader("sum"),
      sumOfSquares: reader("sumOfSquares"),
      sumOfBatchSquares: reader("sumOfBatchSquares"),
      first: reader("first"),
      mean: (sum) => sum.div(jit.vec3(samples)),
    };
  }

  /** Does `step` if the pixel takes more samples. */
  ifSampling(workspace: Int, index: Int, step: () => void): void {
    if (this.adaptive) when(this.#progressAt(workspace, index).get("stopped").eq(0), step);
    else step();
  }

  #forEachSampling(workspace: Int, pixels: Int, step: (index: Int) => void): void {
    forRange(0, pixels, 1, (index) => this.ifSampling(workspace, index, () => step(index)));
  }

  /** Each row of each column: its statistic, its offset in a path's record, and its address for this pixel. */
  #rowsAt(workspace: Int, index: Int): { statistic: Statistic; source: number; address: Int }[] {
    return this.#columns.flatMap(({ state, statistic, offset }) => {
      const { rows, offset: source } = this.memory.paths.placeOf(state);
      return Array.from({ length: rows.size / ROW }, (_, row) => ({
        statistic,
        source: source + row * ROW,
        address: workspace.add(index.mul(rows.size)).add(offset + row * ROW),
      }));
    });
  }

  clear(workspace: Int, pixels: Int): void {
    forRange(0, pixels, 1, (index) => {
      this.#progressAt(workspace, index).write({ samples: 0, stopped: 0, variance: 0 });
      for (const { address } of this.#rowsAt(workspace, index)) store(address, float(0).spread());
    });
  }

  /** The batch has `samples` paths for each pixel that takes more, in turn. */
  add(workspace: Int, pixels: Int, samples: Int): void {
    const path = jit.uniformVariable(this.memory.paths.firstPath(workspace));
    this.#forEachSampling(workspace, pixels, (index) => {
      const progress = this.#progressAt(workspace, index);
      const before = progress.get("samples");
      progress.write({ samples: before.add(samples) });
      const first = path.get();
      path.set(first.add(samples.mul(RECORD_BYTES)));

      const rows = this.#rowsAt(workspace, index);
      const summed = rows.filter(({ statistic }) => statistic !== "first");
      const sums = summed.map(() => jit.variable(float(0)));
      const squaredIf = (wanted: boolean, row: Float): Float => (wanted ? row.min(MAX_SQUARED).square() : row);
      forRange(first, path.get(), RECORD_BYTES, (record) => {
        summed.forEach(({ statistic, source }, row) =>
          sums[row].update((sum) => sum.add(squaredIf(statistic === "sumOfSquares", loadFloats(record, source)))),
        );
      });
      summed.forEach(({ statistic, address }, row) =>
        store(address, loadFloats(address).add(squaredIf(statistic === "sumOfBatchSquares", sums[row].get()))),
      );
      for (const { statistic, source, address } of rows) {
        if (statistic === "first") when(before.eq(0), () => store(address, loadFloats(first, source)));
      }
    });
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
