import { SceneError } from "@rayfarm/scene/error";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Arena, GLOBALS_ADDRESS, Heap, MEMORY_LIMIT } from "./heap.js";

const step = fc.record({
  action: fc.constantFrom("allocate", "allocate", "free", "shrink"),
  size: fc.nat(70_000),
  pick: fc.nat(),
});

test("blocks are aligned, backed by memory and apart, and freeing them all leaves one gap", () => {
  const heap = new Heap();
  const first = heap.allocate(1);
  heap.free(first);
  const check = fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
    const blocks: { start: number; size: number }[] = [];
    for (const { action, size, pick } of steps) {
      const index = pick % blocks.length;
      if (action === "allocate" || blocks.length === 0) blocks.push({ start: heap.allocate(size), size });
      else if (action === "free") heap.free(blocks.splice(index, 1)[0].start);
      else heap.shrink(blocks[index].start, (blocks[index].size = Math.min(size, blocks[index].size)));
      let end = GLOBALS_ADDRESS;
      for (const block of blocks.toSorted((a, b) => a.start - b.start)) {
        if (block.start < end || block.start % 64 !== 0) return false;
        end = block.start + Math.max(block.size, 1);
      }
      if (end > heap.bytes.length) return false;
    }
    for (const { start } of blocks) heap.free(start);
    const whole = heap.allocate(1 << 24);
    heap.free(whole);
    return whole === first;
  });
  fc.assert(check, { seed: 1 });
});

test("growing keeps what was written", () => {
  const heap = new Heap();
  const word = heap.allocate(4) / 4;
  heap.floats[word] = 1.5;
  heap.allocate(1 << 22);
  expect(heap.floats[word]).toBe(1.5);
});

test("it refuses what would pass 4 GiB, and goes on working", () => {
  const heap = new Heap();
  const arena = new Arena(heap);
  const first = arena.allocate(0.75 * MEMORY_LIMIT);
  expect(() => arena.allocate(0.25 * MEMORY_LIMIT)).toThrow(SceneError);
  expect(arena.allocate(4)).toBeGreaterThan(0.75 * MEMORY_LIMIT);
  arena.free();
  expect(heap.allocate(0.9 * MEMORY_LIMIT)).toBe(first);
});

test("a block cannot be freed twice", () => {
  const heap = new Heap();
  const block = heap.allocate(8);
  heap.free(block);
  expect(() => heap.free(block)).toThrow("No block");
});
