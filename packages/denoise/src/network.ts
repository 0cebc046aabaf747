import { Arena, compileKernel, Heap, type Kernel, type Threads } from "@rayfarm/core/runtime";
import type { Rect, Tile } from "@rayfarm/core/tile";
import { channelCountOf, intersect, paste, type Size } from "@rayfarm/image";
import { type HostFields, LANES, Module, type Fields, type Struct, WORD } from "@rayfarm/jit";
import { BATCH_TILES, type Block, ConvolutionJob, defineConvolution, WORKSPACE_BYTES } from "./convolution.js";
import { convolvedFor, GAIN_GRID, roundUp, scaled, type Span, spansFor, tilesOver } from "./footprint.js";
import { scheduleOf } from "./schedule.js";
import { Tensor } from "./tensor.js";
import { defineTransfer, TransferJob } from "./transfer.js";
import { FEATURE_CHANNELS, FEATURES, type Layer, OUTPUT } from "./unet.js";
import { type LayerWeights, loadWeights, type WeightsName } from "./weights.js";

/** The guides are a noisy pixel's last channels: albedo, then normal. */
export const GUIDE_CHANNELS = 6;

/** Wider rectangles are cut into strips, each of which computes the margin beside it again. */
const WIDEST_STRIP = 2048 + 2 * GAIN_GRID;

/** Threads meet after each band, so more of them need taller ones. */
const bandRowsFor = (threads: number): number => (threads === 1 ? 16 : threads <= 16 ? 64 : 128);

/** Smaller batches are a little slower, but on the coarse levels there would be too few full ones to share out. */
const batchTilesFor = (tileCount: number, threads: number, block: Block): number =>
  threads === 1 ? BATCH_TILES : Math.min(BATCH_TILES, roundUp(tileCount / (4 * threads), block.tiles));

export interface Inference {
  /** It covers the features that `spansFor` gives for the rectangle. */
  noisy: Tile;
  picture: Size;
  weights: WeightsName;
  /** Brings the scene's typical light to about middle grey. */
  scale: number;
  /** Denoise alpha, as a grey picture, and not the colour. */
  isAlpha: boolean;
  signal?: AbortSignal;
  /** Takes the result's pixels from (x, y) to the right, four numbers each, before they are overwritten. */
  onRow(x: number, y: number, pixels: Float32Array): void;
}

/** Streams pictures through the U-Net. It has a memory of its own, so it takes none of a scene's 4 GiB. */
export class Network {
  readonly #heap = new Heap();
  readonly #kernel: Kernel;
  readonly #workspaces: number;
  readonly #weights: Partial<Record<WeightsName, Promise<Record<string, LayerWeights>>>> = {};

  constructor(
    private readonly pool: Threads,
    private readonly block: Block,
  ) {
    const module = new Module();
    defineConvolution(module, block);
    defineTransfer(module);
    this.#kernel = { ...compileKernel(module), memory: this.#heap.memory };
    this.#workspaces = this.#heap.allocate(pool.threads * WORKSPACE_BYTES);
  }

  async infer(rect: Rect, inference: Inference): Promise<void> {
    const weights = await (this.#weights[inference.weights] ??= loadWeights(this.#heap, inference.weights, this.block));
    const width = Math.ceil(rect.width / Math.ceil(rect.width / WIDEST_STRIP));
    for (let x = rect.x; x < rect.x + rect.width; x += width) {
      await this.#withArena((arena) => this.#stream(arena, intersect({ ...rect, x, width }, rect), weights, inference));
    }
  }

  async #stream(arena: Arena, strip: Rect, weights: Record<string, LayerWeights>, inference: Inference): Promise<void> {
    const { picture, signal } = inference;
    const columns = spansFor({ start: strip.x, end: strip.x + strip.width }, picture.width);
    const rows = spansFor({ start: strip.y, end: strip.y + strip.height }, picture.height);
    const { bands, rowsHeld } = scheduleOf(rows, bandRowsFor(this.pool.threads));
    const tensors: Record<string, Tensor> = {};
    for (const name in rows) {
      const channels = name === FEATURES ? FEATURE_CHANNELS : weights[name].outputChannels;
      tensors[name] = new Tensor(arena, {
        channels,
        columns: columns[name],
        rows: rows[name],
        rowsHeld: rowsHeld[name],
      });
    }
    const output = tensors[OUTPUT];
    const finishedRows: number[] = [];
    const deliver = (): void => {
      const { start, end } = output.shape.columns;
      for (const y of finishedRows.splice(0)) {
        const first = output.pixelsOf(y) / WORD;
        inference.onRow(start, y, this.#heap.floats.subarray(first, first + LANES * (end - start)));
      }
    };
    for (const { layer, rows } of bands) {
      await this.#withArena(async (scratch) => {
        if (layer === undefined) return this.#encode(scratch, tensors[FEATURES], rows, inference);
        if (layer.name === OUTPUT) deliver();
        const convolving = this.#convolve(scratch, layer, weights[layer.name], tensors, rows, signal);
        // Only this thread can do that, so it does it while the others are busy.
        try {
          deliver();
        } finally {
          await convolving;
        }
        if (layer.name === OUTPUT) finishedRows.push(...(await this.#decode(scratch, output, rows, inference)));
      });
    }
    deliver();
  }

  #encode(arena: Arena, features: Tensor, rows: Span, { noisy, scale, isAlpha, signal }: Inference): Promise<void> {
    const { start: left, end: right } = features.shape.columns;
    const rect = { x: left, y: rows.start, width: right - left, height: rows.end - rows.start };
    const pixelBytes = channelCountOf(noisy) * WORD;
    const bytes = rect.width * rect.height * pixelBytes;
    const pixels = arena.allocate(bytes);
    paste(noisy, { rect, pixels: this.#heap.floats.subarray(pixels / WORD, (pixels + bytes) / WORD) });
    const tensor = features.view(arena, rows, "write");
    const source = { pixels, pixelBytes, guideOffset: pixelBytes - GUIDE_CHANNELS * WORD, isAlpha: Number(isAlpha) };
    const job = record(arena, TransferJob, { tensor, top: rect.y, left, right, scale, ...source });
    return this.pool.run(this.#kernel, "encodeRow", job, rect.height, { signal });
  }

  #convolve(
    arena: Arena,
    layer: Layer,
    { upsampledChannels, inputChannels, places, biases }: LayerWeights,
    tensors: Record<string, Tensor>,
    rows: Span,
    signal?: AbortSignal,
  ): Promise<void> {
    const { name, input, upsampled, pooled = false } = layer;
    const read = { start: rows.start - 1, end: rows.end + 1 };
    const [across, down] = [tilesOver(convolvedFor(layer, tensors[name].shape.columns)), tilesOver(rows)];
    const tilesAcross = across.end - across.start;
    const tileCount = tilesAcross * (down.end - down.start);
    const batchTiles = batchTilesFor(tileCount, this.pool.threads, this.block);
    const job = record(arena, ConvolutionJob, {
      upsampledChannels,
      inputChannels,
      places,
      biases,
      workspaces: this.#workspaces,
      upsampled: upsampled === undefined ? 0 : tensors[upsampled].view(arena, scaled(read, 1 / 2), "read"),
      input: tensors[input].view(arena, read, "read"),
      output: tensors[name].view(arena, scaled(rows, pooled ? 1 / 2 : 1), "write"),
      pooled: Number(pooled),
      left: across.start,
      top: down.start,
      tilesAcross,
      tileCount,
      batchTiles,
    });
    return this.pool.run(this.#kernel, "convolve", job, Math.ceil(tileCount / batchTiles), { signal });
  }

  /** Gives the rows that are then finished. */
  async #decode(arena: Arena, output: Tensor, band: Span, inference: Inference): Promise<number[]> {
    const { columns, rows } = output.shape;
    const [top, bottom] = [Math.max(band.start, rows.start), Math.min(band.end, rows.end)];
    const { scale, signal } = inference;
    const tensor = output.view(arena, band, "write");
    const job = record(arena, TransferJob, { tensor, top, left: columns.start, right: columns.end, scale });
    await this.pool.run(this.#kernel, "decodeRow", job, bottom - top, { signal });
    return Array.from({ length: bottom - top }, (_, index) => top + index);
  }

  async #withArena(use: (arena: Arena) => Promise<void>): Promise<void> {
    const arena = new Arena(this.#heap);
    try {
      await use(arena);
    } finally {
      arena.free();
    }
  }
}

function record<F extends Fields>(arena: Arena, layout: Struct<F>, values: HostFields<F>): number {
  const address = arena.allocate(layout.size);
  layout.write(arena.heap, address, values);
  return address;
}
