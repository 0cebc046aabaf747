import {
  atomicAdd,
  bool,
  forRange,
  type Int,
  int,
  Module,
  store,
  struct,
  uniformVariable,
  when,
  WORD,
} from "@rayfarm/jit";
import { channelGroupsOf } from "../film/channels.js";
import { BATCH_SAMPLES, type ColorEstimator } from "../film/pixel.js";
import { meanRadiance } from "../film/radiance.js";
import { globals } from "../globals.js";
import type { KernelFeatures } from "../integrator/features.js";
import { StagedScene } from "../integrator/scene.js";
import { withCaughtShadows } from "../integrator/shadow-catcher.js";
import { defineMajorantJob } from "../media/majorants.js";
import { CELL_SIZE, type SumsKind } from "../tile.js";
import { BatchMemory } from "./batch-memory.js";
import { type Batch, CellFilm } from "./cell-film.js";
import { assignSample, defineCameraStage, definePathLoop } from "./path-loop.js";
import { RECORD_BYTES } from "./records.js";
import { DepartureLog } from "./departure-log.js";
import { defineTrainingJob } from "./training-job.js";

/** A rectangle to trace, and where its channels go. The job's items are the cells that it touches, row by row. */
export const TileJob = struct({
  x: "int",
  y: "int",
  width: "int",
  height: "int",
  cellsAcross: "int",
  pixels: "int",
  /** Each cell is taken to this many samples. */
  until: "int",
  /** The address of a `CellJob` for each item. */
  cells: "int",
});

export const CellJob = struct({
  /** 0 until the cell is finished and its sums are written. Then 1 more than the camera samples that it took. */
  ended: "int",
  /** The sums that it starts from: their address and their kind. */
  source: "int",
  samples: "int",
  hasGuides: "int",
  /** Where its new sums go, or 0. */
  target: "int",
});

/** What a thread knows of its cell between steps: the samples that it has, has guides for, and has traced itself. */
const CellProgress = struct({ reached: "int", guided: "int", traced: "int" });

/** Adaptive sampling judges the pixels each time they have had this many more. */
const JUDGED_SAMPLES = 2 * BATCH_SAMPLES;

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

function queueBatch(film: CellFilm, workspace: Int, cell: Cell, batch: Batch): void {
  const path = uniformVariable(film.memory.paths.firstPath(workspace));
  const live = film.memory.queue(workspace, "live");
  live.clear();
  live.open((queue) => {
    cell.forEachPixel((x, y, index) => {
      film.ifSampling(workspace, index, batch, () => {
        forRange(batch.first, batch.end, 1, (sample) => {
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
      const values = channelGroupsOf(features.film).flatMap((group) => group.resolve(pixel, { color, features }));
      const position = row.mul(tile.width).add(column);
      const address = tile.pixels.add(position.mul(values.length * WORD));
      values.forEach((value, channel) => store(address, value, channel * WORD));
    });
  });
}

export interface TracerModule {
  /** Its `traceCell` is a job whose steps are a cell's batches. */
  module: Module;
  /** For each thread. */
  workspaceSize: number;
  sumsBytes: (kind: SumsKind) => number;
}

export function tracerModule(features: KernelFeatures): TracerModule {
  const module = new Module();
  const scene = new StagedScene(features);
  const memory = new BatchMemory(scene);
  const film = new CellFilm(memory, features.adaptive);
  const color = withCaughtShadows(meanRadiance(features), features);

  if (scene.mixtureAt !== undefined && features.media?.varies === true) defineMajorantJob(module, scene.mixtureAt);

  // Each of these keeps only what those before it use.
  const log = features.guiding && new DepartureLog(memory, features.guiding === "guided");
  const tracePaths = definePathLoop(module, scene, memory, log);
  const resolve = module.define("resolve", ["int", "int", "int"], (...args) => writeCell(film, features, color, args));
  const stopConverged = features.adaptive
    ? module.define("stopConverged", ["int", "int", "int"], (...args) => [film.stopConverged(...args, color)])
    : undefined;
  const startPaths = defineCameraStage(module, scene, memory);

  if (log !== undefined) {
    defineTrainingJob(module, log, {
      assignSample,
      trace(workspace) {
        startPaths(workspace);
        tracePaths(workspace, int(0));
      },
    });
  }

  const progressOffset = memory.layout.reserve(CellProgress.size);

  module.define("traceCell", ["int", "int", "int", "int"], (thread, job, item, step) => {
    const { workspaces, workspaceSize } = globals().read();
    const workspace = workspaces.add(thread.mul(workspaceSize));
    const cell = new Cell(job, item);
    const { until, cells } = TileJob.at(job).read();
    const cellJob = cells.add(item.mul(CellJob.size));
    const progress = CellProgress.at(workspace, progressOffset);

    when(step.eq(0), () => {
      const { source, samples, hasGuides } = CellJob.at(cellJob).read();
      film.load(workspace, { address: source, samples, hasGuides: hasGuides.ne(0) });
      log?.header(workspace).write({ end: 0 });
      progress.write({ reached: samples, guided: samples.mul(hasGuides), traced: 0 });
    });

    const { reached, guided, traced } = progress.read();
    const guidesOnly = film.hasGuides ? guided.lt(reached) : bool(false);
    const finished = uniformVariable(guidesOnly.not().and(reached.ge(until)));
    if (stopConverged !== undefined) {
      const isDue = reached.gt(0).and(reached.and(JUDGED_SAMPLES - 1).eq(0));
      when(isDue.and(guidesOnly.or(finished.get()).not()), () =>
        finished.set(stopConverged(workspace, cell.pixels, reached)[0]),
      );
    }

    const traceBatch = (): void => {
      const first = guidesOnly.select(guided, reached);
      const end = first
        .or(BATCH_SAMPLES - 1)
        .add(1)
        .min(guidesOnly.select(reached, until));
      const batch = { first, end, guidesOnly };
      queueBatch(film, workspace, cell, batch);
      startPaths(workspace);
      tracePaths(workspace, guidesOnly.toInt());
      const paths = film.add(workspace, cell.pixels, batch);
      progress.write({ reached: reached.max(end), guided: end, traced: traced.add(guidesOnly.select(0, paths)) });
    };
    const finish = (): void => {
      resolve(workspace, job, item);
      const address = CellJob.at(cellJob).get("target");
      when(address.ne(0), () => film.save(workspace, { address, samples: until, hasGuides: bool(true) }));
      // Atomic, so that whoever sees the cell as ended also sees its sums.
      atomicAdd(cellJob, traced.add(1));
    };
    when(finished.get(), finish, traceBatch);
    return [int(1).sub(finished.get().toInt())];
  });
  return { module, workspaceSize: memory.layout.size, sumsBytes: (kind) => film.sumsBytes(kind) };
}
