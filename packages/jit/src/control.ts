/** Staged variables, branches and loops. A JavaScript `if` or `for` runs while staging; these run in the kernel. */
import { Body } from "./body.js";
import { op, unsigned, type ValueType } from "./opcodes.js";
import { Bool, Float, float, type FloatLike, Int, int, type IntLike, type Value } from "./values.js";
import { Vec3, vec3, type Vec3Like } from "./vec3.js";

type Assignable<T> = T extends Float ? FloatLike : T extends Int ? IntLike : T extends Vec3 ? Vec3Like : T;

export interface Variable<T> {
  get(): T;
  /** Inside `when` or `repeatWhile` on a condition that differs by lane, only the lanes that meet it change. */
  set(value: Assignable<T>): void;
  update(change: (value: T) => Assignable<T>): void;
}

function variableOf<T>(get: () => T, set: (value: Assignable<T>) => void): Variable<T> {
  return { get, set, update: (change) => set(change(get())) };
}

function local(initial: Value): Variable<Value> {
  const body = Body.current;
  const index = body.newLocal(initial.node.type as ValueType);
  const assign = (value: Value): void => body.effect([...op.localSet, ...unsigned(index)], value.node);
  const get = (): Value => initial.withNode(body.readLocal(index));
  assign(initial);
  return variableOf(get, (given: Value | number) => {
    const value = typeof given !== "number" ? given : initial instanceof Int ? int(given) : float(given);
    if (initial.uniform && !value.uniform) throw new Error("A uniform variable cannot hold a value per lane.");
    if (initial.uniform) assign(value);
    else assign(body.mask === undefined ? value.spread() : new Bool(body.mask).select(value, get()).spread());
  });
}

/** A variable with one value per lane. */
export function variable<T extends Float | Int | Bool | Vec3>(initial: T): Variable<T>;
export function variable(initial: Value | Vec3): Variable<Value> | Variable<Vec3> {
  if (!(initial instanceof Vec3)) return local(initial.spread());
  const [x, y, z] = initial.components.map((component) => variable(component));
  return variableOf<Vec3>(
    () => new Vec3(x.get(), y.get(), z.get()),
    (value) => vec3(value).components.forEach((component, axis) => [x, y, z][axis].set(component)),
  );
}

/** A variable with one value for all lanes. Conditions on lanes do not hold its assignments back. */
export function uniformVariable<T extends Float | Int | Bool>(initial: T): Variable<T> {
  return local(initial) as unknown as Variable<T>;
}

/** Runs `stage` if any lane that is still active meets the condition, with the others masked off. */
function branch(condition: Bool, stage: () => void, beforeEnd?: () => void): void {
  const body = Body.current;
  const outer = body.mask;
  const active = condition.uniform || outer === undefined ? condition : condition.and(new Bool(outer));
  body.effect(op.if, active.any().node);
  if (!active.uniform) body.mask = active.node;
  body.scoped(stage);
  body.mask = outer;
  beforeEnd?.();
  body.effect(op.end);
}

export function when(condition: Bool, then: () => void, otherwise?: () => void): void {
  if (condition.constant !== undefined) return condition.constant === 1 ? then() : otherwise?.();
  if (otherwise === undefined) return branch(condition, then);
  if (condition.uniform) {
    return branch(condition, then, () => {
      Body.current.effect(op.else);
      Body.current.scoped(otherwise);
    });
  }
  branch(condition, then);
  branch(condition.not(), otherwise);
}

/** `compute()` where the condition holds and `otherwise` elsewhere. Unlike `select`, it skips work that no lane needs. */
export function computeWhere<T extends Float | Int | Bool | Vec3>(condition: Bool, compute: () => T, otherwise: T): T {
  if (condition.constant !== undefined) return condition.constant === 1 ? compute() : otherwise;
  const result = variable(otherwise);
  when(condition, () => result.set(compute() as Assignable<T>));
  return result.get();
}

/** Repeats until no lane meets the condition. */
export function repeatWhile(condition: () => Bool, step: () => void): void {
  const body = Body.current;
  body.effect(op.loop);
  body.scoped(() => branch(condition(), step, () => body.effect([...op.br, 1])));
  body.effect(op.end);
}

/** Counts from `start` up to, but without, `end`. All three are uniform and unsigned. */
export function forRange(start: IntLike, end: IntLike, stride: IntLike, step: (index: Int) => void): void {
  const [first, last] = [int(start).constant, int(end).constant];
  if (first !== undefined && last !== undefined && last - first <= (int(stride).constant ?? 0)) {
    return first < last ? step(int(first)) : undefined;
  }
  const body = Body.current;
  const counter = uniformVariable(int(start));
  when(int(start).below(end), () => {
    body.effect(op.loop);
    body.scoped(() => {
      const index = counter.get();
      step(index);
      const next = index.add(stride);
      counter.set(next);
      body.effect([...op.brIf, 0], next.below(end).node);
    });
    body.effect(op.end);
  });
}

/** Ends the exported call with a `WebAssembly.RuntimeError`. */
export function trap(): void {
  Body.current.effect(op.unreachable);
}
