/**
 * A pixel's table of ids, each with the sum of its coverage. Samples are added one by one in their order, so the table
 * alone is enough to go on from. Once it is full, new ids are dropped.
 */
import { forRange, type Int, loadFloat, repeatWhile, struct, uniformVariable, when } from "@rayfarm/jit";
import type { Covered } from "../film/pixel.js";
import { RECORD_BYTES } from "./records.js";

/** An id of 0 marks the table's free end. */
const Entry = struct({ id: "float", coverage: "float" });

/** The struct's own size may be padded. */
export const ENTRY_BYTES = 8;

export interface CoverageTable {
  address: Int;
  bytes: number;
}

export function readCoverage({ address, bytes }: CoverageTable): Covered[] {
  return Array.from({ length: bytes / ENTRY_BYTES }, (_, index) => Entry.at(address, index * ENTRY_BYTES).read());
}

/** The records from `start` to `end` each have entries from the offset `source.offset` on. */
export function addCoverage(
  table: CoverageTable,
  [start, end]: [Int, Int],
  source: { offset: number; bytes: number },
): void {
  const tableEnd = table.address.add(table.bytes);
  forRange(start, end, RECORD_BYTES, (record) =>
    forRange(record.add(source.offset), record.add(source.offset + source.bytes), ENTRY_BYTES, (given) => {
      const { id, coverage } = Entry.at(given).read();
      when(coverage.gt(0).and(id.ne(0)), () => {
        const place = uniformVariable(table.address);
        repeatWhile(
          () => place.get().lt(tableEnd).and(loadFloat(place.get()).ne(id)).and(loadFloat(place.get()).ne(0)),
          () => place.update((address) => address.add(ENTRY_BYTES)),
        );
        when(place.get().lt(tableEnd), () => {
          const entry = Entry.at(place.get());
          entry.write({ id, coverage: entry.get("coverage").add(coverage) });
        });
      });
    }),
  );
}
