/** Stores an environment image, with a table for sampling it. */
import { struct, WORD } from "@rayfarm/jit";
import type { EnvironmentImage } from "@rayfarm/scene/frame";
import { sin } from "@rayfarm/scene/math";
import type { Arena } from "../runtime/heap.js";
import { storeStrata } from "./sky-strata.js";

/** `weights` is a grid of 2^levels squared, row by row: the density of the samples over the unit square. */
export const SkyMap = struct({
  pixels: "int",
  width: "int",
  height: "int",
  levels: "int",
  weights: "int",
  /** Equally likely `Stratum`s. */
  strata: "int",
  strataCount: "int",
});

/** A cell for each column of a small image, and coarser ones for a large image, whose suns span more pixels. */
function levelsFor(width: number): number {
  const bits = 32 - Math.clz32(width - 1);
  return bits <= 8 ? Math.max(bits, 4) : Math.min(bits - 1, 10);
}

/**
 * Karlík et al. 2019, "MIS Compensation": scattered rays find the even part of the sky well enough, so light samples
 * go to what stands above it. A little is kept everywhere.
 */
const COMPENSATION = 1;
const KEPT = 0.05;

/** How much of a texel's bilinear tent lies before x, in texels from its centre. */
function tentBefore(x: number): number {
  const rest = Math.max(0, 1 - Math.abs(x));
  return x < 0 ? (rest * rest) / 2 : 1 - (rest * rest) / 2;
}

/** For each cell along one axis, the texels that reach into it and by how much. */
function footprints(
  texels: number,
  cells: number,
  wraps: boolean,
): { index: Int32Array; share: Float64Array; span: number } {
  const ratio = texels / cells;
  const span = Math.ceil(ratio) + 3;
  const [index, share] = [new Int32Array(cells * span), new Float64Array(cells * span)];
  for (let cell = 0; cell < cells; cell++) {
    for (let i = 0, texel = Math.floor(cell * ratio) - 1; i < span; i++, texel++) {
      index[cell * span + i] = wraps ? (texel + 3 * texels) % texels : Math.min(Math.max(texel, 0), texels - 1);
      share[cell * span + i] =
        (tentBefore((cell + 1) * ratio - texel - 0.5) - tentBefore(cell * ratio - texel - 0.5)) / ratio;
    }
  }
  return { index, share, span };
}

/** The mean brightness of the filtered image in each cell. */
function cellMeans({ width, height, pixels }: EnvironmentImage, side: number): Float32Array {
  const [across, down] = [footprints(width, side, true), footprints(height, side, false)];
  const narrow = new Float32Array(side * height);
  for (let y = 0; y < height; y++) {
    for (let cell = 0, k = 0; cell < side; cell++) {
      let sum = 0;
      for (let i = 0; i < across.span; i++, k++) {
        const at = 3 * (y * width + across.index[k]);
        sum += across.share[k] * (pixels[at] + pixels[at + 1] + pixels[at + 2]);
      }
      narrow[y * side + cell] = sum / 3;
    }
  }
  const means = new Float32Array(side * side);
  for (let k = 0; k < down.index.length; k++) {
    const [from, to, share] = [down.index[k] * side, Math.floor(k / down.span) * side, down.share[k]];
    for (let x = 0; x < side; x++) means[to + x] += share * narrow[from + x];
  }
  return means;
}

/** Turns cell means into densities over the unit square, in place. */
function weigh(cells: Float32Array, side: number): void {
  const sines = Float64Array.from({ length: side }, (_, y) => sin((Math.PI * (y + 0.5)) / side));
  const rescale = (change: (value: number, sine: number) => number): number => {
    let sum = 0;
    for (let y = 0, i = 0; y < side; y++)
      for (let x = 0; x < side; x++, i++) sum += cells[i] = change(cells[i], sines[y]);
    return sum / cells.length;
  };
  const mean = rescale((value, sine) => value * sine) * (Math.PI / 2);
  const total = rescale((value, sine) =>
    mean > 0 ? Math.max(value / mean - COMPENSATION * sine, (KEPT * value) / mean) : sine,
  );
  rescale((value) => value / total);
}

export function storeSkyMap(arena: Arena, image: EnvironmentImage): number {
  const { width, height } = image;
  const levels = levelsFor(width);
  const side = 1 << levels;
  const cells = cellMeans(image, side);
  weigh(cells, side);

  const [header, pixels] = [arena.allocate(SkyMap.size), arena.allocate(image.pixels.byteLength)];
  const weights = arena.allocate(cells.byteLength);
  const table = storeStrata(arena, cells, side);
  const { heap } = arena;
  heap.floats.set(image.pixels, pixels / WORD);
  heap.floats.set(cells, weights / WORD);
  SkyMap.write(heap, header, { pixels, width, height, levels, weights, ...table });
  return header;
}
