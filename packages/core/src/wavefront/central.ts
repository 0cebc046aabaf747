/** Keeps a state as the sample that is nearest to the pixel's centre left it. Of equals, the earliest counts. */
import { forRange, type Int, loadFloat, loadInts, ROW, store, when } from "@rayfarm/jit";
import { RECORD_BYTES } from "./records.js";

/** A pixel's entry starts with a row for that sample's `Closeness`, and the state follows. */
export const CLOSENESS_BYTES = ROW;

/** `source` gives offsets in the records from `start` to `end`, and the state's size. */
export function keepCentral(
  entry: Int,
  [start, end]: [Int, Int],
  source: { closeness: number; offset: number; bytes: number },
): void {
  forRange(start, end, RECORD_BYTES, (record) =>
    when(loadFloat(record, source.closeness).gt(loadFloat(entry)), () => {
      store(entry, loadInts(record, source.closeness));
      for (let row = 0; row < source.bytes; row += ROW)
        store(entry, loadInts(record, source.offset + row), CLOSENESS_BYTES + row);
    }),
  );
}
