import { CELL_SIZE, type Rect, type Sums } from "@rayfarm/core/tile";

/** Each `Sums` starts with these four words, then has its cells and its bytes. */
const HEADER_BYTES = 16;

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** The parts to write one after another. */
export function encodeSums(list: readonly Sums[]): Uint8Array[] {
  return list.flatMap(({ samples, hasGuides, cells, bytes }) =>
    [Uint32Array.of(samples, Number(hasGuides), cells.length, bytes.length), cells, bytes].map(bytesOf),
  );
}

/** Nothing if the bytes are malformed. */
export function decodeSums(encoded: Uint8Array): Sums[] | undefined {
  const wordsAt = (start: number, length: number): Uint32Array =>
    new Uint32Array(Uint8Array.from(encoded.subarray(start, start + length)).buffer);
  const list: Sums[] = [];
  for (let at = 0; at < encoded.length;) {
    if (at + HEADER_BYTES > encoded.length) return undefined;
    const [samples, hasGuides, count, length] = wordsAt(at, HEADER_BYTES);
    const [cellsAt, bytesAt] = [at + HEADER_BYTES, at + HEADER_BYTES + 4 * count];
    at = bytesAt + length;
    if (at > encoded.length || length % count !== 0) return undefined;
    const bytes = encoded.subarray(bytesAt, at);
    list.push({ samples, hasGuides: hasGuides === 1, cells: wordsAt(cellsAt, 4 * count), bytes });
  }
  return list;
}

export function cellRect(place: number): Rect {
  return { x: place & 0xffff, y: place >>> 16, width: CELL_SIZE, height: CELL_SIZE };
}

export function boundsOf({ cells }: Sums): Rect {
  let [left, top, right, bottom] = [Infinity, Infinity, 0, 0];
  for (const place of cells) {
    const { x, y } = cellRect(place);
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }
  return { x: left, y: top, width: right - left + CELL_SIZE, height: bottom - top + CELL_SIZE };
}

export function filterCells(sums: Sums, isWanted: (place: number) => boolean): Sums {
  const indices = [...sums.cells.keys()].filter((index) => isWanted(sums.cells[index]));
  if (indices.length === sums.cells.length) return sums;
  const stride = sums.bytes.length / sums.cells.length;
  return {
    ...sums,
    cells: Uint32Array.from(indices, (index) => sums.cells[index]),
    bytes: Buffer.concat(indices.map((index) => sums.bytes.subarray(index * stride, (index + 1) * stride))),
  };
}
