import { forRange } from "./control.js";
import { loadFloats, ROW, store, WORD } from "./memory.js";
import { createMemory, instantiate, PAGE_BYTES } from "./instance.js";
import { Module } from "./module.js";
import { Bool, type Float, Int, LANES } from "./values.js";
import { Vec3 } from "./vec3.js";

type Result = Float | Int | Bool | Vec3;
type StagedFunction = (...args: Float[]) => Result | readonly Result[];

function toFloats(result: Result): Float[] {
  if (result instanceof Vec3) return result.components;
  return [result instanceof Bool ? result.select(1, 0) : result instanceof Int ? result.toFloat() : result];
}

/**
 * Compiles a staged function of floats, to run over equally long columns of numbers: one column for each argument,
 * and one back for each result, or three for a vector.
 */
export function compileColumns(
  stage: StagedFunction,
  arity = stage.length,
  memory = createMemory(),
): (...columns: ArrayLike<number>[]) => Float32Array[] {
  const module = new Module();
  let resultCount = 0;
  module.define("run", ["int", "int"], (start, stride) => {
    forRange(start, start.add(stride), ROW, (address) => {
      const args = Array.from({ length: arity }, (_, index) => loadFloats(address.add(stride.mul(index))));
      const results = [stage(...args)].flat().flatMap(toFloats);
      results.forEach((result, index) => store(address.add(stride.mul(arity + index)), result.spread()));
      resultCount = results.length;
    });
  });
  const { run } = instantiate(new WebAssembly.Module(module.encode()), memory);
  // The columns go above whatever the caller keeps in the memory, which may have its full size from the start.
  const start = Math.min(memory.buffer.byteLength, 2 ** 30);

  return (...columns) => {
    const count = columns.at(0)?.length ?? 1;
    const stride = Math.ceil(count / LANES) * LANES;
    const missing = start + (arity + resultCount) * stride * WORD - memory.buffer.byteLength;
    if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
    const floats = new Float32Array(memory.buffer, start);
    columns.forEach((column, index) => {
      floats.fill(column[0], index * stride + count, (index + 1) * stride).set(column, index * stride);
    });
    run(start, stride * WORD);
    return Array.from({ length: resultCount }, (_, i) =>
      floats.slice((arity + i) * stride, (arity + i) * stride + count),
    );
  };
}

/** Runs a staged function on plain numbers: `evaluate((a, b) => a.add(b), 1, 2)` is `[3]`. */
export function evaluate(stage: StagedFunction, ...numbers: number[]): number[] {
  return compileColumns(stage, numbers.length)(...numbers.map((number) => [number])).map(([result]) => result);
}
