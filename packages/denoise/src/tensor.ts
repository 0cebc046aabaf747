/**
 * A layer's result, as a ring of rows whose pixels hold their channels side by side. A row starts with a pixel of zeros,
 * which stands for every column outside when it is read, and a spare pixel, which takes what is written outside.
 */
import type { Arena } from "@rayfarm/core/runtime";
import { type HostFields, type Int, type IntLike, LANES, loadInt, struct, WORD } from "@rayfarm/jit";
import { roundUp, type Span } from "./footprint.js";

const OUTSIDE = { read: 0, write: 1 };
const FIRST_PIXEL = 2;

export type Access = keyof typeof OUTSIDE;

/** A band of a tensor, for a kernel. `rows` lists the address of each row from `firstRow` on. */
const View = struct({ rows: "int", firstRow: "int", firstColumn: "int", width: "int", pixelBytes: "int" });

/** Staged. A pixel's address is that of its row plus the offset of its column. */
export interface StagedView {
  pixelBytes: Int;
  row(y: Int): Int;
  column(x: Int, access: Access): Int;
}

export function viewAt(address: IntLike): StagedView {
  const { rows, firstRow, firstColumn, width, pixelBytes } = View.at(address).read();
  return {
    pixelBytes,
    row: (y) => loadInt(rows.add(y.sub(firstRow).mul(WORD))),
    column(x, access) {
      const index = x.sub(firstColumn);
      return index.below(width).select(index.add(FIRST_PIXEL), OUTSIDE[access]).mul(pixelBytes);
    },
  };
}

export interface TensorShape {
  channels: number;
  columns: Span;
  rows: Span;
  rowsHeld: number;
}

export class Tensor {
  readonly pixelBytes: number;
  readonly #rowBytes: number;
  /** A row of zeros and a spare row, for the rows outside; then the ring. */
  readonly #start: number;

  constructor(
    arena: Arena,
    readonly shape: TensorShape,
  ) {
    const { channels, columns, rowsHeld } = shape;
    this.pixelBytes = roundUp(channels, LANES) * WORD;
    this.#rowBytes = (FIRST_PIXEL + columns.end - columns.start) * this.pixelBytes;
    this.#start = arena.allocate((FIRST_PIXEL + rowsHeld) * this.#rowBytes);
    const { bytes } = arena.heap;
    bytes.fill(0, this.#start, this.#start + this.#rowBytes);
    for (let slot = FIRST_PIXEL; slot < FIRST_PIXEL + rowsHeld; slot++) {
      const row = this.#start + slot * this.#rowBytes;
      bytes.fill(0, row, row + this.pixelBytes);
    }
  }

  /** Where the first of `shape.columns` lies in a row. */
  pixelsOf(y: number): number {
    return this.#row(y, "write") + FIRST_PIXEL * this.pixelBytes;
  }

  /** Makes a `View` of these rows, and gives its address. */
  view(arena: Arena, { start, end }: Span, access: Access): number {
    const address = arena.allocate(View.size + (end - start) * WORD);
    const { columns } = this.shape;
    const rows = address + View.size;
    const view: HostFields<typeof View.fields> = {
      rows,
      firstRow: start,
      firstColumn: columns.start,
      width: columns.end - columns.start,
      pixelBytes: this.pixelBytes,
    };
    View.write(arena.heap, address, view);
    for (let y = start; y < end; y++) arena.heap.ints[rows / WORD + y - start] = this.#row(y, access);
    return address;
  }

  #row(y: number, access: Access): number {
    const { rows, rowsHeld } = this.shape;
    const slot = y >= rows.start && y < rows.end ? FIRST_PIXEL + (y % rowsHeld) : OUTSIDE[access];
    return this.#start + slot * this.#rowBytes;
  }
}
