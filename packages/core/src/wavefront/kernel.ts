import { forRange, type Int, int, Module, store, struct, uniformVariable, when, WORD } from "@rayfarm/jit";
import { channelsNamed } from "../film/channels.js";
import { BATCH_SAMPLES, type ColorEstimator } from "../film/pixel.js";
import { meanRadiance } from "../film/radiance.js";
import { globals } from "../globals.js";
import type { KernelFeatures } from "../integrator/features.js";
import { StagedScene } from "../integrator/scene.js";
import { withCaughtShadows } from "../integrator/shadow-catcher.js";
import { defineMajorantJob } from "../media/majorants.js";
import { CELL_SIZE } from "../tile.js";
import { BatchMemory } from "./batch-memory.js";
import { CellFilm } from "./cell-film.js";
import { assignSample, defineCameraStage, definePathLoop } from "./path-loop.js";
import { RECORD_BYTES } from "./records.js";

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

function queueBatch(film: CellFilm, workspace: Int, cell: Cell, firstSample: Int, endSample: Int): void {
  const path = uniformVariable(film.memory.paths.firstPath(workspace));
  const live = film.memory.queue(workspace, "live");
  live.clear();
  live.open((queue) => {
    cell.forEachPixel((x, y, index) => {
      film.ifSampling(workspace, index, () => {
        forRange(firstSample, endSample, 1, (sample) => {
          assignSample(path.get(), x, y, sample);
          queue.push(path.get());
          path.update((address) => address.add(RECORD_BYTES));
        });
      });
    });
  });
}

function writeCell(
  film: CellFilm,
  features: KernelFeatures,
  color: ColorEstimator,
  [workspace, job, item]: Int[],
): void {
  const tile = TileJob.at(job).read();
  new Cell(job, item).forEachPixel((x, y, index) => {
    const [column, row] = [x.sub(tile.x), y.sub(tile.y)];
    when(column.below(tile.width).and(row.below(tile.height)), () => {
      const pixel = film.pixelAt(workspace, index);
      const values = channelsNamed(features.channels).flatMap((group) => group.resolve(pixel, { color, features }));
      const position = row.mul(tile.width).add(column);
      const address = tile.pixels.add(position.mul(values.length * WORD));
      values.forEach((value, channel) => store(address, value, channel * WORD));
    });
  });
}

/** The module's `traceCell` is a job whose steps are a cell's batches. Each thread needs a workspace of this size. */
export function tracerModule(features: KernelFeatures): { module: Module; workspaceSize: number } {
  const module = new Module();
  const scene = new StagedScene(features);
  const memory = new BatchMemory(scene);
  const film = new CellFilm(memory, features.adaptive);
  const color = withCaughtShadows(meanRadiance(features), features);

  if (scene.mixtureAt !== undefined && features.media?.varies === true) defineMajorantJob(module, scene.mixtureAt);

  // Each of these keeps only what those before it use.
  const tracePaths = definePathLoop(module, scene, memory);
  const resolve = module.define("resolve", ["int", "int", "int"], (...args) => writeCell(film, features, color, args));
  const stopConverged = features.adaptive
    ? module.define("stopConverged", ["int", "int", "int"], (...args) => [film.stopConverged(...args, color)])
    : undefined;
  const startPaths = defineCameraStage(module, scene, memory);

  module.define("traceCell", ["int", "int", "int", "int"], (thread, job, item, batch) => {
    const { workspaces, workspaceSize, samples } = globals().read();
    const workspace = workspaces.add(thread.mul(workspaceSize));
    const cell = new Cell(job, item);
    const first = batch.mul(BATCH_SAMPLES);
    const end = first.add(BATCH_SAMPLES).min(samples);

    when(batch.eq(0), () => film.clear(workspace, cell.pixels));
    queueBatch(film, workspace, cell, first, end);
    startPaths(workspace);
    tracePaths(workspace);
    film.add(workspace, cell.pixels, end.sub(first));

    const finished = uniformVariable(end.eq(samples));
    if (stopConverged !== undefined) {
      const isDue = finished.get().not().and(batch.and(1).eq(1));
      when(isDue, () => finished.set(stopConverged(workspace, cell.pixels, end)[0]));
    }
    when(finished.get(), () => resolve(workspace, job, item));
    return [int(1).sub(finished.get().toInt())];
  });
  return { module, workspaceSize: memory.layout.size };
}
