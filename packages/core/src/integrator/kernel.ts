import { forRange, type Int, int, type Module, store, struct, uniformVariable, when, WORD } from "@rayfarm/jit";
import { rayState } from "../bvh/ray.js";
import { globals } from "../globals.js";
import { CELL_SIZE, channelsOf } from "../tile.js";
import { Film } from "./film.js";
import { definePathTracer } from "./path-tracer.js";
import type { Plan } from "./plan.js";
import { BATCH_SAMPLES, RECORD_BYTES } from "./records.js";
import { Stages } from "./stages.js";

/** A rectangle to trace, and where its channels go. The job's items are the cells that it touches, row by row. */
export const TileJob = struct({ x: "int", y: "int", width: "int", height: "int", cellsAcross: "int", pixels: "int" });

/** The part of a cell that is in the picture. */
class Cell {
  readonly left: Int;
  readonly top: Int;
  readonly right: Int;
  readonly bottom: Int;

  constructor(job: Int, item: Int) {
    const { x, y, cellsAcross } = TileJob.at(job).read();
    const row = item.quotient(cellsAcross);
    this.left = x.and(-CELL_SIZE).add(item.sub(row.mul(cellsAcross)).mul(CELL_SIZE));
    this.top = y.and(-CELL_SIZE).add(row.mul(CELL_SIZE));
    this.right = this.left.add(CELL_SIZE).min(globals().get("width"));
    this.bottom = this.top.add(CELL_SIZE).min(globals().get("height"));
  }

  get pixels(): Int {
    return this.right.sub(this.left).mul(this.bottom.sub(this.top));
  }

  /** `index` counts them from 0. */
  forEachPixel(step: (x: Int, y: Int, index: Int) => void): void {
    const { left, top, right, bottom } = this;
    forRange(top, bottom, 1, (y) =>
      forRange(left, right, 1, (x) => step(x, y, y.sub(top).mul(right.sub(left)).add(x.sub(left)))),
    );
  }
}

function queueBatch(film: Film, workspace: Int, cell: Cell, firstSample: Int, endSample: Int): void {
  const { stages } = film;
  const path = uniformVariable(stages.firstPath(workspace));
  const live = stages.queue(workspace, "live");
  live.clear();
  live.open((queue) => {
    cell.forEachPixel((x, y, index) => {
      film.ifSampling(workspace, index, () => {
        forRange(firstSample, endSample, 1, (sample) => {
          rayState(path.get()).write({ seed: x.or(y.shl(16)), sample });
          queue.push(path.get());
          path.update((address) => address.add(RECORD_BYTES));
        });
      });
    });
  });
}

function writeCell(film: Film, workspace: Int, job: Int, cell: Cell): void {
  const tile = TileJob.at(job).read();
  const names = channelsOf({ passes: film.stages.plan.passes, denoise: false });
  cell.forEachPixel((x, y, index) => {
    const [column, row] = [x.sub(tile.x), y.sub(tile.y)];
    when(column.below(tile.width).and(row.below(tile.height)), () => {
      const channels = film.channelsAt(workspace, index);
      const pixel = tile.pixels.add(
        row
          .mul(tile.width)
          .add(column)
          .mul(names.length * WORD),
      );
      names.forEach((name, channel) => store(pixel, channels[name], channel * WORD));
    });
  });
}

/** The module's `traceCell` is a job whose steps are a cell's batches. Each thread needs a workspace of this size. */
export function tracerModule(plan: Plan): { module: Module; workspaceSize: number } {
  const stages = new Stages(plan);
  const tracePaths = definePathTracer(stages);
  const film = new Film(stages);

  stages.module.define("traceCell", ["int", "int", "int", "int"], (thread, job, item, batch) => {
    const { workspaces, workspaceSize, samples } = globals().read();
    const workspace = workspaces.add(thread.mul(workspaceSize));
    const cell = new Cell(job, item);
    const first = batch.mul(BATCH_SAMPLES);
    const end = first.add(BATCH_SAMPLES).min(samples);

    when(batch.eq(0), () => film.clear(workspace, cell.pixels));
    queueBatch(film, workspace, cell, first, end);
    tracePaths(workspace);
    film.add(workspace, cell.pixels, end.sub(first), batch.eq(0));

    const finished = uniformVariable(end.eq(samples));
    if (plan.adaptive)
      when(finished.get().not().and(batch.and(1).eq(1)), () =>
        finished.set(film.stopClean(workspace, cell.pixels, end)),
      );
    when(finished.get(), () => writeCell(film, workspace, job, cell));
    return [int(1).sub(finished.get().toInt())];
  });
  return { module: stages.module, workspaceSize: stages.layout.size };
}
