/**
 * The kernel of every layer. An item of work is a batch of tiles: it transforms their inputs, multiplies them with the
 * filters at each of the 36 places, and transforms the sums back. Lanes hold neighbouring channels, and each sum runs
 * over the input channels in order, so neither the batch nor the block of registers changes a bit of the result.
 */
import { broadcast, type Float, float, forRange, type Int, LANES, loadFirstLane, loadFloats } from "@rayfarm/jit";
import { type Module, ROW, store, struct, uniformVariable, variable, when, WORD } from "@rayfarm/jit";
import { TILE } from "./footprint.js";
import { viewAt } from "./tensor.js";
import { downColumns, isZeroWhenUpsampled, POINTS } from "./winograd.js";
import { transformInput, transformOutput, transformUpsampled } from "./winograd.js";

/** The most in a batch. Each filter that comes from the second-level cache serves them all. */
export const BATCH_TILES = 16;
export const PLACES = POINTS * POINTS;

/** Of any layer, in or out. */
const MOST_CHANNELS = 160;

// Transformed tiles lie place by place. Both strides are odd numbers of cache lines, so that they share no cache set.
const CACHE_LINE = 64;
const TILE_BYTES = MOST_CHANNELS * WORD + CACHE_LINE;
const PLACE_BYTES = BATCH_TILES * TILE_BYTES + CACHE_LINE;

/** For each thread: the transformed inputs, and then the sums. */
export const WORKSPACE_BYTES = 2 * PLACES * PLACE_BYTES;

/** The sums that stay in registers: for this many tiles, this many rows of four output channels. */
export interface Block {
  tiles: number;
  rows: number;
}

/** Arm has 32 vector registers, and x86 has 16. */
export const NATIVE_BLOCK: Block = { tiles: 4, rows: process.arch === "arm64" ? 4 : 2 };

/** The last layer has only three channels. */
export const blockFor = (outputs: number, block: Block): Block => (outputs > LANES ? block : { tiles: 4, rows: 1 });

/** The filters of one place: for each block of output channels, for each input channel from `firstInput`, a row of each. */
export const PlaceFilters = struct({ filters: "int", firstInput: "int" });

export const ConvolutionJob = struct({
  workspaces: "int",
  /** `View`s. `upsampled` may be 0. */
  upsampled: "int",
  input: "int",
  output: "int",
  /** `PlaceFilters` for each place. */
  places: "int",
  biases: "int",
  upsampledChannels: "int",
  inputChannels: "int",
  pooled: "int",
  /** In tiles. */
  left: "int",
  top: "int",
  tilesAcross: "int",
  tileCount: "int",
  batchTiles: "int",
});

const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i));

/** Defines `convolve`, for a `ConvolutionJob` with an item for each batch. */
export function defineConvolution(module: Module, block: Block): void {
  const tileKinds = ["int", "int", "int", "int"] as const;
  const readTile = module.define("readTile", tileKinds, (view, x, y, to) => transformTile(view, x, y, to, false));
  const readUpsampled = module.define("readUpsampled", tileKinds, (view, x, y, to) =>
    transformTile(view, x, y, to, true),
  );
  const [writeTile, writePooled] = [false, true].map((pooled) =>
    module.define(pooled ? "writePooled" : "writeTile", tileKinds, (job, x, y, sums) =>
      finishTile(job, x, y, sums, pooled),
    ),
  );
  const [multiplyWide, multiplyNarrow] = [block, blockFor(1, block)].map((shape, index) =>
    module.define(index === 0 ? "multiplyWide" : "multiplyNarrow", ["int", "int", "int"], (job, workspace, tiles) =>
      multiply(job, workspace, tiles, shape),
    ),
  );

  module.define("convolve", ["int", "int", "int"], (thread, job, batch) => {
    const { workspaces, upsampled, input, output, upsampledChannels, pooled, ...grid } = ConvolutionJob.at(job).read();
    const workspace = workspaces.add(thread.mul(WORKSPACE_BYTES));
    const first = batch.mul(grid.batchTiles);
    const tiles = grid.tileCount.sub(first).min(grid.batchTiles);
    const forEachTile = (visit: (x: Int, y: Int, slot: Int) => void): void =>
      forRange(0, tiles, 1, (index) => {
        const down = first.add(index).quotient(grid.tilesAcross);
        const across = first.add(index).sub(down.mul(grid.tilesAcross));
        visit(grid.left.add(across), grid.top.add(down), workspace.add(index.mul(TILE_BYTES)));
      });

    forEachTile((x, y, slot) => {
      when(upsampled.ne(0), () => readUpsampled(upsampled, x, y, slot));
      readTile(input, x, y, slot.add(upsampledChannels.mul(WORD)));
    });
    when(
      viewAt(output).pixelBytes.gt(ROW),
      () => multiplyWide(job, workspace, tiles),
      () => multiplyNarrow(job, workspace, tiles),
    );
    forEachTile((x, y, slot) => {
      const sums = slot.add(PLACES * PLACE_BYTES);
      when(
        pooled.ne(0),
        () => writePooled(job, x, y, sums),
        () => writeTile(job, x, y, sums),
      );
    });
  });
}

/** Bᵀ d B, for all the channels of the tile in column `x` and row `y`. */
function transformTile(view: Int, x: Int, y: Int, to: Int, isUpsampled: boolean): void {
  const source = viewAt(view);
  const [stride, transform] = isUpsampled ? [TILE / 2, transformUpsampled] : [TILE, transformInput];
  const rows = times(stride + 2, (i) => source.row(y.mul(stride).add(i - 1)));
  const columns = times(stride + 2, (i) => source.column(x.mul(stride).add(i - 1), "read"));
  forRange(0, source.pixelBytes, ROW, (channel) => {
    const pixels = rows.map((row) => row.add(channel)).map((row) => columns.map((at) => loadFloats(row.add(at))));
    const target = to.add(channel);
    const values = downColumns(pixels, transform).flatMap(transform);
    for (const [place, value] of values.entries()) {
      if (!(isUpsampled && isZeroWhenUpsampled(place))) store(target, value, place * PLACE_BYTES);
    }
  });
}

/** A matrix product at each place. Past the batch's last tile it works on stale numbers, which nothing reads. */
function multiply(job: Int, workspace: Int, tileCount: Int, { tiles, rows }: Block): void {
  const { places, upsampledChannels, inputChannels, output } = ConvolutionJob.at(job).read();
  const inputsEnd = upsampledChannels.add(inputChannels).mul(WORD);
  const outputBytes = viewAt(output).pixelBytes;
  forRange(0, PLACES, 1, (place) => {
    const { filters, firstInput } = PlaceFilters.at(places.add(place.mul(PlaceFilters.size))).read();
    const inputsStart = firstInput.mul(WORD);
    const inputs = workspace.add(place.mul(PLACE_BYTES));
    forRange(0, outputBytes, rows * ROW, (channel) => {
      const blockFilters = filters.add(channel.mul(inputsEnd.sub(inputsStart).shr(2)));
      forRange(inputs, inputs.add(tileCount.mul(TILE_BYTES)), tiles * TILE_BYTES, (tile) => {
        const sums = times(tiles, () => times(rows, () => variable(float(0))));
        const cursor = uniformVariable(blockFilters);
        forRange(tile.add(inputsStart), tile.add(inputsEnd), WORD, (at) => {
          const filter = cursor.get();
          const weights = times(rows, (row) => loadFloats(filter, row * ROW));
          sums.forEach((tileSums, index) => {
            const value = broadcast(loadFirstLane(at, index * TILE_BYTES), 0);
            tileSums.forEach((sum, row) => sum.set(sum.get().add(weights[row].mul(value))));
          });
          cursor.set(filter.add(rows * ROW));
        });
        const target = tile.add(channel);
        sums.forEach((tileSums, index) =>
          tileSums.forEach((sum, row) =>
            store(target, sum.get(), PLACES * PLACE_BYTES + index * TILE_BYTES + row * ROW),
          ),
        );
      });
    });
  });
}

/** Aᵀ m A, the bias, the ReLU and any pooling. */
function finishTile(job: Int, x: Int, y: Int, sums: Int, pooled: boolean): void {
  const { output, biases } = ConvolutionJob.at(job).read();
  const target = viewAt(output);
  const side = pooled ? TILE / 2 : TILE;
  const rows = times(side, (i) => target.row(y.mul(side).add(i)));
  const columns = times(side, (i) => target.column(x.mul(side).add(i), "write"));
  const pool = ([a, b, c, d]: Float[]): Float[] => [a.max(b), c.max(d)];
  forRange(0, target.pixelBytes, ROW, (channel) => {
    const at = sums.add(channel);
    const grid = times(POINTS, (i) => times(POINTS, (j) => loadFloats(at, (i * POINTS + j) * PLACE_BYTES)));
    // Every result takes the place of the point 1 exactly once, so one sum can carry the bias for all.
    grid[1][1] = grid[1][1].add(loadFloats(biases.add(channel)));
    const results = downColumns(grid, transformOutput).map(transformOutput);
    (pooled ? downColumns(results, pool).map(pool) : results).forEach((line, i) => {
      const row = rows[i].add(channel);
      line.forEach((value, j) => store(row.add(columns[j]), value.max(0)));
    });
  });
}
