import { expect, test } from "vitest";
import { compile, createMemory, instantiate, isConfined, loadInt, Module, store, USABLE_BYTES } from "./index.js";

test("a negative address with an offset traps or stays inside the memory", () => {
  const memory = createMemory();
  const module = new Module();
  module.define("peek", ["int"], (address) => [loadInt(address, 4096)]);
  module.define("poke", ["int", "int"], (address, value) => store(address, value, 4096));
  const { peek, poke } = instantiate(compile(module), memory);
  const stray = () => (poke(-4, 7), [peek(-4), new Int32Array(memory.buffer)[1023], memory.buffer.byteLength]);
  if (isConfined()) expect(stray()).toEqual([7, 7, USABLE_BYTES]);
  else expect(stray).toThrow("out of bounds");
});
