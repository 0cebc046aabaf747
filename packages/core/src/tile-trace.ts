import { WORD } from "@rayfarm/jit";
import type { RenderSettings } from "@rayfarm/scene/frame";
import { Arena, type Heap } from "./runtime/heap.js";
import type { Kernel } from "./runtime/job.js";
import type { Pool } from "./runtime/pool.js";
import { CELL_SIZE, channelsOf, type Rect, type SumsKind, type TracedTile, type TraceOptions } from "./tile.js";
import { CellJob, TileJob, type TracerModule } from "./wavefront/kernel.js";

export interface LoadedFrame extends Pick<TracerModule, "sumsBytes"> {
  kernel: Kernel;
  settings: RenderSettings;
}

/** How often the sums of finished cells are handed over. */
const SAVE_MS = 2000;

/** A cell takes at most this many samples before its sums can be saved: some seconds, in a slow scene. */
const ROUND_SAMPLES = 16_384;

/** The sample counts that all of a tile's cells are taken to, one after another. */
function roundsOf(samples: number): number[] {
  return Array.from({ length: Math.ceil(samples / ROUND_SAMPLES) }, (_, round) =>
    Math.min(samples, (round + 1) * ROUND_SAMPLES),
  );
}

const cellsSpanned = (start: number, length: number): number =>
  Math.ceil((start + length) / CELL_SIZE) - Math.floor(start / CELL_SIZE);

interface Cell extends SumsKind {
  /** As `Sums.cells` has it. */
  place: number;
  /** The address of the sums that it has reached. */
  source: number;
}

/** One call of `Renderer.trace`. */
export class TileTrace {
  readonly #arena: Arena;
  readonly #cells: Cell[];
  #samplesTraced = 0;

  constructor(
    readonly heap: Heap,
    readonly pool: Pool,
    readonly frame: LoadedFrame,
    readonly rect: Rect,
    readonly options: TraceOptions,
  ) {
    this.#arena = new Arena(heap);
    const across = cellsSpanned(rect.x, rect.width);
    const corner = (rect.x & -CELL_SIZE) + ((rect.y & -CELL_SIZE) << 16);
    this.#cells = Array.from({ length: across * cellsSpanned(rect.y, rect.height) }, (_, item) => {
      const place = corner + CELL_SIZE * ((item % across) + (Math.floor(item / across) << 16));
      return { place, source: 0, samples: 0, hasGuides: false };
    });
  }

  async run(): Promise<TracedTile> {
    const { heap, rect } = this;
    const { settings, sumsBytes } = this.frame;
    const count = this.#cells.length;
    try {
      const words = rect.width * rect.height * channelsOf(settings).length;
      const [job, pixels, cells] = [TileJob.size, words * WORD, count * CellJob.size].map((bytes) =>
        this.#arena.allocate(bytes),
      );
      this.#takeEarlierSums();
      const rounds = roundsOf(settings.samples);
      const keepsSums = this.options.onSums !== undefined || rounds.length > 1;
      const stride = keepsSums ? sumsBytes({ samples: settings.samples, hasGuides: settings.denoise }) : 0;
      const targets = keepsSums ? this.#arena.allocate(count * stride) : 0;

      let reported = 0;
      for (const [round, until] of rounds.entries()) {
        const { x, y, width, height } = rect;
        TileJob.write(heap, job, { x, y, width, height, cellsAcross: cellsSpanned(x, width), pixels, until, cells });
        await this.#runRound({ job, cells, until, targets, stride }, (ended) => {
          const done = Math.floor((width * height * (round * count + ended)) / (count * rounds.length));
          if (done > reported) this.options.onProgress?.(done - reported);
          reported = done;
        });
      }
      const samplesTraced = this.#samplesTraced;
      return { rect, pixels: heap.floats.slice(pixels / WORD, pixels / WORD + words), samplesTraced };
    } finally {
      this.#arena.free();
    }
  }

  #takeEarlierSums(): void {
    const { from = [] } = this.options;
    const { settings, sumsBytes } = this.frame;
    const byPlace = new Map(from.length > 0 ? this.#cells.map((cell) => [cell.place, cell]) : []);
    for (const { samples, hasGuides, cells, bytes } of from) {
      const stride = bytes.length / cells.length;
      // A kernel without guides knows only the size of what comes before them.
      const size = sumsBytes({ samples, hasGuides });
      if (samples > settings.samples || (hasGuides && !settings.denoise ? stride < size : stride !== size)) continue;
      const start = this.#arena.allocate(bytes.length);
      this.heap.bytes.set(bytes, start);
      for (const [index, place] of cells.entries()) {
        Object.assign(byPlace.get(place) ?? {}, { source: start + index * stride, samples, hasGuides });
      }
    }
  }

  async #runRound(
    { job, cells, until, targets, stride }: Record<"job" | "cells" | "until" | "targets" | "stride", number>,
    onEnded: (cells: number) => void,
  ): Promise<void> {
    const { heap } = this;
    const { signal, onSums } = this.options;
    const kind = { samples: until, hasGuides: this.frame.settings.denoise };
    const size = this.frame.sumsBytes(kind);
    const unsaved = new Set<number>();
    for (const [item, { source, samples, hasGuides }] of this.#cells.entries()) {
      const isNew = samples < until || (samples === until && kind.hasGuides && !hasGuides);
      if (isNew) unsaved.add(item);
      const target = isNew ? targets + item * stride : 0;
      CellJob.write(heap, cells + item * CellJob.size, { ended: 0, source, samples, hasGuides: +hasGuides, target });
    }

    let savedAt = performance.now();
    const save = (): void => {
      savedAt = performance.now();
      const items = [...unsaved].filter((item) => {
        const ended = Atomics.load(heap.ints, (cells + item * CellJob.size) / WORD);
        if (ended === 0) return false;
        this.#samplesTraced += ended - 1;
        Object.assign(this.#cells[item], kind, { source: targets + item * stride });
        return unsaved.delete(item);
      });
      if (onSums === undefined || items.length === 0) return;
      const bytes = Buffer.allocUnsafeSlow(items.length * size);
      for (const [index, item] of items.entries()) {
        const { source } = this.#cells[item];
        bytes.set(heap.bytes.subarray(source, source + size), index * size);
      }
      onSums({ ...kind, cells: Uint32Array.from(items, (item) => this.#cells[item].place), bytes });
    };
    const onProgress = (ended: number): void => {
      if (performance.now() - savedAt > SAVE_MS) save();
      onEnded(ended);
    };
    await this.pool.run(this.frame.kernel, "traceCell", job, this.#cells.length, { signal, onProgress }).finally(save);
  }
}
