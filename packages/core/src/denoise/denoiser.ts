import { WORD } from "@rayfarm/jit";
import { Arena, type Heap } from "../runtime/heap.js";
import { compileKernel, type Pool } from "../runtime/pool.js";
import type { Kernel } from "../runtime/job.js";
import { type Channel, channelsOf, DENOISE_MARGIN, type Rect, type Tile, type TraceOptions } from "../tile.js";
import { BLOCK_SIZE, PLANES, ROW_WORDS } from "./canvas.js";
import { BlockJob, denoiserModule, type Step } from "./kernel.js";
import { PASSES } from "./passes.js";

const CHANNELS = channelsOf({ passes: true, denoise: true });

/** Pairs of a channel's place in a pixel and its plane. */
type Wiring = readonly (readonly [channel: number, plane: number])[];

const wire = (first: Channel, ...planes: number[]): Wiring =>
  planes.map((plane, index) => [CHANNELS.indexOf(first) + index, plane]);

const OUTPUTS = wire("R", ...PLANES.color, PLANES.alpha);
const INPUTS = [
  ...OUTPUTS,
  ...wire("albedo.R", ...PLANES.albedo),
  ...wire("normal.X", ...PLANES.normal),
  ...wire("depth.Z", PLANES.depth),
  ...wire("samples.V", PLANES.samples),
  ...wire("variance.V", PLANES.variance),
];

/** Denoises tiles on a renderer's threads. It has no constant tables, so it can run between a frame's buckets. */
export class Denoiser {
  readonly #kernel: Kernel;
  readonly #steps: Step[];

  constructor(
    readonly heap: Heap,
    readonly pool: Pool,
  ) {
    const { module, steps } = denoiserModule(PASSES);
    this.#kernel = compileKernel(module);
    this.#steps = steps;
  }

  async denoise(noisy: Tile, rect: Rect, { signal, onProgress }: TraceOptions = {}): Promise<Tile> {
    const result = crop(noisy, rect);
    for (const block of blocksOf(rect)) {
      const arena = new Arena(this.heap);
      try {
        const words = (block.height + 2 * DENOISE_MARGIN) * ROW_WORDS;
        const [job, address] = [arena.allocate(BlockJob.size), arena.allocate(words * WORD)];
        const canvas = this.heap.floats.subarray(address / WORD, address / WORD + words).fill(0);
        BlockJob.write(this.heap, job, { canvas: address, width: block.width });
        const area = withMargin(block);

        forEachRow(noisy, overlap(area, noisy.rect), area, (pixel, word, width) => {
          canvas.fill(1, word + PLANES.inside, word + PLANES.inside + width);
          for (const [channel, plane] of INPUTS) {
            for (let x = 0; x < width; x++)
              canvas[word + plane + x] = noisy.pixels[pixel + x * CHANNELS.length + channel];
          }
        });
        for (const { name, border } of this.#steps) {
          await this.pool.run(this.#kernel, name, job, block.height + 2 * border, { signal });
        }
        forEachRow(result, block, area, (pixel, word, width) => {
          for (const [channel, plane] of OUTPUTS) {
            for (let x = 0; x < width; x++)
              result.pixels[pixel + x * CHANNELS.length + channel] = canvas[word + plane + x];
          }
        });
      } finally {
        arena.free();
      }
      onProgress?.(block.width * block.height);
    }
    return result;
  }
}

function* blocksOf(rect: Rect): Generator<Rect> {
  for (let y = rect.y; y < rect.y + rect.height; y += BLOCK_SIZE) {
    for (let x = rect.x; x < rect.x + rect.width; x += BLOCK_SIZE) {
      yield overlap(rect, { x, y, width: BLOCK_SIZE, height: BLOCK_SIZE });
    }
  }
}

function withMargin({ x, y, width, height }: Rect): Rect {
  const margin = DENOISE_MARGIN;
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}

function overlap(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
  return { x, y, width: right - x, height: bottom - y };
}

const indexOf = ({ rect }: Tile, x: number, y: number): number =>
  ((y - rect.y) * rect.width + x - rect.x) * CHANNELS.length;

/** Gives where each row of `part` starts: in the tile, and in a canvas that covers `area`. */
function forEachRow(
  tile: Tile,
  part: Rect,
  area: Rect,
  visit: (pixel: number, word: number, width: number) => void,
): void {
  for (let y = part.y; y < part.y + part.height; y++) {
    visit(indexOf(tile, part.x, y), (y - area.y) * ROW_WORDS + part.x - area.x, part.width);
  }
}

function crop(tile: Tile, rect: Rect): Tile {
  const { width, height } = overlap(rect, tile.rect);
  if (tile.pixels.length !== tile.rect.width * tile.rect.height * CHANNELS.length) {
    throw new RangeError(`Denoising needs the ${CHANNELS.length} channels of a render with passes.`);
  }
  if (width !== rect.width || height !== rect.height) {
    throw new RangeError(`${rect.width}x${rect.height} at (${rect.x}, ${rect.y}) is not within the noisy tile.`);
  }
  const rowLength = width * CHANNELS.length;
  const pixels = new Float32Array(rowLength * height);
  for (let row = 0; row < height; row++) {
    const start = indexOf(tile, rect.x, rect.y + row);
    pixels.set(tile.pixels.subarray(start, start + rowLength), row * rowLength);
  }
  return { rect, pixels };
}
