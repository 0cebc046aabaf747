import { expect, test } from "vitest";
import { computeWhere } from "./control.js";
import { callChosen } from "./dispatch.js";
import { fingerprint } from "./fingerprint.js";
import { Module } from "./module.js";
import { compileColumns } from "./run.js";
import { type Float, float } from "./values.js";

test("each lane calls the function of its number, also inside a branch that not all lanes take", () => {
  const stages = [2, 3, 5].map((factor) => (x: Float) => [x.mul(factor), float(factor)]);
  const run = compileColumns((number, x) => {
    const call = () => callChosen("scale", number.toInt(), [x], stages);
    return [...call(), computeWhere(x.lt(15), () => call()[0], float(-1))];
  });
  expect(run([3, 0, 1, 3, 2], [10, 10, 10, 20, 1]).map((column) => [...column])).toEqual([
    [50, 0, 20, 100, 3],
    [5, 0, 2, 5, 3],
    [50, 0, 20, -1, 3],
  ]);
});

test("fingerprints are equal only for equal code", () => {
  const module = new Module();
  const formulas: ((a: Float, b: Float) => unknown)[] = [
    (a, b) => a.sub(b),
    (a, b) => b.sub(a),
    (a, b) => ({ value: a.sub(b) }),
    (a) => a.sub(2),
    (a) => a.sub(3),
    (a) => [a.sub(3), true],
    () => float(1),
    () => float(2),
  ];
  const hashes = () => formulas.map((formula) => fingerprint(module, (unknown) => formula(unknown(), unknown())));
  expect(new Set(hashes()).size).toBe(formulas.length);
  expect(hashes()).toEqual(hashes());
});

test("a function may hold more values, and longer chains of them, than WebAssembly has locals", () => {
  const run = compileColumns((x) => {
    let [chain, shared] = [x, x];
    for (let i = 0; i < 20_000; i++) chain = chain.add(1);
    for (let i = 0; i < 52_000; i++) shared = shared.max(shared);
    return [chain, shared.add(x)];
  });
  expect(run([3]).map(([value]) => value)).toEqual([20_003, 6]);
});
