import { describe, expect, test } from "vitest";
import * as jit from "./index.js";
import { compileColumns, evaluate, float, int, repeatWhile, struct, variable, vec3, when } from "./index.js";

const range = (from: number, to: number, count = 4001) =>
  Float32Array.from({ length: count }, (_, i) => from + ((to - from) * i) / (count - 1));

const worstError = (got: Float32Array, error: (value: number, index: number) => number) =>
  Math.max(...Array.from(got, (value, index) => Math.abs(error(value, index))));

describe("values", () => {
  test("lanes, uniform values and constants agree", () => {
    const formula = (a: jit.Float, b: jit.Float) => [
      a.mul(b).sub(a.div(b)).abs().sqrt().floor(),
      a.min(b).add(a.max(b).neg()),
      a.lt(b).or(a.eq(7)).and(b.ge(0).not().not()).select(a, b),
      a.toInt().mul(b.toInt()).xor(5).shl(3).sar(1).max(-9).min(900).toFloat(),
    ];
    for (const [a, b] of [
      [7, 2],
      [-3.5, 4],
      [2, -8],
    ]) {
      const lanes = evaluate(formula, a, b);
      expect(evaluate((x, y) => formula(jit.lane(x, 0), jit.lane(y, 0)), a, b)).toEqual(lanes);
      expect(evaluate(() => formula(float(a), float(b)))).toEqual(lanes);
    }
    expect(evaluate(formula, 7, 2)).toEqual([3, -5, 7, 44]);
  });

  test("min, max and clamp turn a NaN into their limit", () => {
    expect(evaluate((x) => [x.min(1), x.max(2), x.clamp(3, 4)], NaN)).toEqual([1, 2, 3]);
  });

  test("native operators are refused", () => {
    expect(() => float(1) < float(2)).toThrow(/a\.lt\(b\)/);
  });

  test("vectors", () => {
    expect(
      evaluate(
        (x) =>
          vec3(x, 0, 0)
            .cross(vec3(0, 3, 0))
            .normalize(),
        2,
      ),
    ).toEqual([0, 0, 1]);
  });
});

describe("control flow", () => {
  test("each lane loops and branches on its own", () => {
    const collatzSteps = compileColumns((start) => {
      const n = variable(start.toInt());
      const steps = variable(int(0));
      repeatWhile(
        () => n.get().ne(1),
        () => {
          when(
            n.get().and(1).eq(0),
            () => n.update((v) => v.shr(1)),
            () => n.update((v) => v.mul(3).add(1)),
          );
          steps.update((count) => count.add(1));
        },
      );
      return steps.get();
    });
    expect([...collatzSteps([1, 27, 6, 7, 2])[0]]).toEqual([0, 111, 8, 16, 1]);
  });

  test("a value cannot leave its branch", () => {
    const leak = (x: jit.Float) => {
      let inner = x;
      when(x.gt(0), () => void (inner = x.add(1)));
      return inner.add(1);
    };
    expect(() => evaluate(leak, 1)).toThrow(/outside the branch/);
  });

  test("lanes that are masked off do not follow their addresses", () => {
    const table = Float32Array.of(10, 20, 30);
    const look = compileColumns((i) => jit.computeWhere(i.lt(3), () => jit.lookUp(table, i.toInt()), float(-1)));
    expect([...look([2, 1e8, 0, 1])[0]]).toEqual([30, -1, 10, 20]);
  });
});

test("the host and the kernel share a struct, and functions return several values", () => {
  const Particle = struct({ position: "vec3", id: "int", mass: "float" });
  const memory = jit.createMemory();
  memory.grow(1);
  const words = { floats: new Float32Array(memory.buffer), ints: new Uint32Array(memory.buffer) };
  const addresses = [3, 0, 2, 1].map((slot) => jit.RESERVED_BYTES + slot * Particle.size);
  addresses.forEach((address, i) => Particle.write(words, address, { position: [i, 2 * i, 1], id: i, mass: 10 }));

  const module = new jit.Module();
  const sumAndDifference = module.define("both", ["floats", "floats"], (a, b) => [a.add(b), a.sub(b)]);
  module.define("step", [], () => {
    const particle = Particle.at(jit.intLanes(addresses[0], addresses[1], addresses[2], addresses[3]));
    const { position, id, mass } = particle.read();
    const [sum, difference] = sumAndDifference(mass, position.y);
    particle.write({ position: vec3(difference), id: id.add(100), mass: sum });
  });
  jit.instantiate(new WebAssembly.Module(module.encode()), memory).step();

  const field = (name: "position" | "id" | "mass") => addresses.map((address) => Particle.read(words, address, name));
  expect([field("position"), field("id"), field("mass")]).toEqual([
    [10, 8, 6, 4],
    [100, 101, 102, 103],
    [10, 12, 14, 16],
  ]);
});

test("a table of signs is read modulo 16", () => {
  const signs = Array.from({ length: 16 }, (_, i) => ((i * i + (i >> 2)) % 3) - 1);
  const indices = Array.from({ length: 64 }, (_, i) => 37 * i - 1000);
  const [got] = compileColumns((x) => jit.lookUpDoubledSign(signs, x.toInt()))(indices);
  expect([...got]).toEqual(indices.map((index) => 2 * signs[index & 15]));
});

describe("shared functions", () => {
  test("are staged once, may nest, and give their results in order", () => {
    let stagings = 0;
    const rounded = (x: jit.Float) =>
      jit.callShared("rounded", [x], (given) => {
        stagings++;
        return [given.floor(), given.ceil(), given.trunc()];
      });
    const outer = (x: jit.Float) => jit.callShared("outer", [x], (given) => [rounded(given.add(10))[1]]);
    expect(evaluate((x) => [...rounded(x), rounded(float(7.5))[2], ...outer(x)], -1.5)).toEqual([-2, -1, -1, 7, 9]);
    expect(stagings).toBe(1);
  });

  test("are not called for results that go unused", () => {
    const failing = (x: jit.Float) =>
      jit.callShared("failing", [x], (given) => {
        jit.trap();
        return [given, given];
      });
    expect(evaluate((x) => [x, ...failing(x)].slice(0, 1), 3)).toEqual([3]);
    expect(() => evaluate((x) => failing(x)[1], 3)).toThrow(WebAssembly.RuntimeError);
  });
});

describe("elementary functions keep their stated bounds", () => {
  test("sin and cos", () => {
    const turns = range(-2, 2);
    const [sin, cos] = compileColumns((x) => Object.values(jit.sinCosTurns(x)))(turns);
    expect(worstError(sin, (y, i) => y - Math.sin(2 * Math.PI * turns[i]))).toBeLessThan(3e-7);
    expect(worstError(cos, (y, i) => y - Math.cos(2 * Math.PI * turns[i]))).toBeLessThan(3e-7);
  });

  test("sin, cos and tan of radians", () => {
    for (const angles of [range(-7, 7), range(-10_000, 10_000)]) {
      const [sin, cos, tan] = compileColumns((x) => [jit.sin(x), jit.cos(x), jit.tan(x)])(angles);
      expect(worstError(sin, (y, i) => y - Math.sin(angles[i]))).toBeLessThan(2e-7);
      expect(worstError(cos, (y, i) => y - Math.cos(angles[i]))).toBeLessThan(2e-7);
      expect(worstError(tan, (y, i) => (y - Math.tan(angles[i])) / (1 + y * y))).toBeLessThan(3e-7);
    }
    for (const angle of [1e9, -3e38, Infinity, NaN]) expect(Math.abs(evaluate(jit.sin, angle)[0])).toBeLessThan(1.0001);
    expect(evaluate((x) => [jit.sin(x), jit.cos(x)], 0)).toEqual([0, 1]);
  });

  test("asin and acos", () => {
    const x = range(-1.25, 1.25);
    const inside = x.map((value) => Math.max(-1, Math.min(1, value)));
    const [asin, acos] = compileColumns((x) => [jit.asin(x), jit.acos(x)])(x);
    expect(worstError(asin, (y, i) => y - Math.asin(inside[i]))).toBeLessThan(5e-7);
    expect(worstError(acos, (y, i) => y - Math.acos(inside[i]))).toBeLessThan(5e-7);
  });

  test("pow", () => {
    const [base, exponent] = [range(0.001, 30), range(0, 4000).map((i) => (i % 41) / 4 - 5)];
    const [got] = compileColumns(jit.pow)(base, exponent);
    const scale = (y: number, i: number) => 1 + Math.abs(exponent[i]) + Math.abs(Math.log(y));
    expect(worstError(got, (y, i) => (y / base[i] ** exponent[i] - 1) / scale(y, i))).toBeLessThan(5e-7);
    expect(evaluate(jit.pow, NaN, 1)).toEqual(evaluate(jit.pow, 0, 1));
  });

  test("sinh, cosh and tanh", () => {
    const x = range(-20.001, 20);
    const got = compileColumns((x) => Object.values(jit.hyperbolic(x)))(x);
    [Math.sinh, Math.cosh, Math.tanh].forEach((exact, column) => {
      expect(worstError(got[column], (y, i) => (y / exact(x[i]) - 1) / (1 + Math.abs(x[i])))).toBeLessThan(5e-7);
    });
    expect(evaluate((x) => jit.hyperbolic(x).tanh, -1e30)).toEqual([-1]);
  });

  test("atan2", () => {
    const angles = range(-3.14, 3.14);
    const [y, x] = [angles.map(Math.sin), angles.map(Math.cos)];
    const [got] = compileColumns(jit.atan2)(y, x);
    expect(worstError(got, (angle, i) => angle - Math.atan2(y[i], x[i]))).toBeLessThan(5e-7);
    expect(evaluate(jit.atan2, 0, 0)).toEqual([0]);
  });

  test("exp and log", () => {
    const x = range(-80, 80);
    const [exp] = compileColumns(jit.exp)(x);
    expect(worstError(exp, (y, i) => (y / Math.exp(x[i]) - 1) / (1 + Math.abs(x[i])))).toBeLessThan(3e-7);
    const [log] = compileColumns(jit.log)(exp);
    expect(worstError(log, (y, i) => (y - Math.log(exp[i])) / (1 + Math.abs(x[i])))).toBeLessThan(2e-7);
  });
});
