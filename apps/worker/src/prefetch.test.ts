import { expect, test } from "vitest";
import { Prefetch } from "./prefetch.js";

const cells = (count: number, ms: number): number[] => Array.from({ length: count }, () => ms);

/** Traces cells of these costs in turn, and gives how many are left whenever the next bucket is asked for. */
function cellsLeftAtFetch(costs: number[], threads = 1): number[] {
  const prefetch = new Prefetch(64 * costs.length, threads, 0);
  let now = 0;
  return costs.flatMap((ms, index) => (prefetch.isDue(64, (now += ms)) ? [costs.length - 1 - index] : []));
}

test.each([
  ["quick cells: 40 ms before the end", cells(500, 2), 1, 20],
  ["slow cells: when each thread is on its last", cells(100, 500), 4, 4],
  ["an empty end: as soon as that begins", [...cells(400, 4), ...cells(100, 0.01)], 1, 99],
  ["an empty start: not before the last quarter", [...cells(300, 0.01), ...cells(100, 10)], 1, 100],
])("the next bucket is fetched once, for %s", (_, costs, threads, left) => {
  expect(cellsLeftAtFetch(costs, threads)).toEqual([left]);
});
