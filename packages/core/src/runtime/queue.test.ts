import { forRange, instantiate, Module, WORD } from "@rayfarm/jit";
import { expect, test } from "vitest";
import { Heap } from "./heap.js";
import { StoredQueue } from "./queue.js";

/** Queues 1 to `count`, lets `step` move entries on to a second queue, and gives what that holds. */
function pipeline(step: (from: StoredQueue, to: StoredQueue) => void): (count: number) => number[] {
  const [heap, module] = [new Heap(), new Module()];
  module.define("run", ["int", "int", "int"], (first, second, count) => {
    const [from, to] = [new StoredQueue(first), new StoredQueue(second)];
    from.clear();
    to.clear();
    forRange(1, count.add(1), 1, (entry) => from.push(entry));
    step(from, to);
    return [to.start, to.end];
  });
  const { run } = instantiate(new WebAssembly.Module(module.encode()), heap.memory);
  const queues = [heap.allocate(StoredQueue.bytes(64)), heap.allocate(StoredQueue.bytes(64))];
  return (count) => {
    const [start, end] = run(queues[0], queues[1], count) as unknown as number[];
    return [...heap.ints.subarray(start / WORD, end / WORD)];
  };
}

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const COUNTS = [9, 0, 1, 2, 3, 4, 5, 8];

test("groups keep the order, and only the wanted, valid lanes are pushed", () => {
  const odd = pipeline((from, to) =>
    to.open((out) =>
      from.open((queue) =>
        queue.drainGroups(({ addresses, valid }) => out.pushLanes(addresses, valid.and(addresses.and(1).eq(1)))),
      ),
    ),
  );
  for (const count of COUNTS) expect(odd(count)).toEqual(upTo(count).filter((entry) => entry % 2 === 1));
});

test("the last group is filled up with its last record, never with a stale one", () => {
  const padding = pipeline((from, to) =>
    to.open((out) =>
      from.open((queue) => queue.drainGroups(({ addresses, valid }) => out.pushLanes(addresses, valid.not()))),
    ),
  );
  for (const count of COUNTS) expect(padding(count)).toEqual(upTo(-count & 3).fill(count));
});

test("a step may put its record back while the queue drains", () => {
  const twice = pipeline((from, to) =>
    from.open((queue) => {
      queue.drain((entry) => queue.push(entry, entry.gt(2).toInt().mul(WORD)));
      queue.drain((entry) => to.push(entry));
    }),
  );
  for (const count of COUNTS) expect(twice(count)).toEqual(upTo(count).slice(2));
});
