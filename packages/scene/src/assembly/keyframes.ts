import { hermite, keyBefore, sameNumbers } from "../math/index.js";

export interface Keyframe {
  frame: number;
  interpolation: "linear" | "smooth" | "step";
}

export interface Curve<Value> {
  at(seconds: number): Value;
  varies: boolean;
}

/** One value over time, from the keyframes that give it. If none does, it stays `fixed`. */
export function curveOf<Key extends Keyframe, Value extends readonly number[]>(
  keyframes: readonly Key[] | undefined,
  valueOf: (key: Key) => Value | undefined,
  fixed: Value,
  fps: number,
): Curve<Value> {
  const keys = keyframes?.filter((key) => valueOf(key) !== undefined) ?? [];
  const values = keys.map((key) => valueOf(key) as Value);
  if (values.every((value) => sameNumbers(value, values[0]))) return { at: () => values[0] ?? fixed, varies: false };

  const times = keys.map(({ frame }) => (frame - 1) / fps);
  /** Flat at the ends and where the value turns, and never so steep as to overshoot (Fritsch and Butland). */
  const slope = (key: number, i: number): number => {
    if (key === 0 || key === keys.length - 1) return 0;
    const before = (values[key][i] - values[key - 1][i]) / (times[key] - times[key - 1]);
    const after = (values[key + 1][i] - values[key][i]) / (times[key + 1] - times[key]);
    return before * after > 0 ? (2 * before * after) / (before + after) : 0;
  };
  const at = (seconds: number): readonly number[] => {
    const key = keyBefore(times, seconds);
    if (key < 0) return values[0];
    if (key === keys.length - 1 || keys[key].interpolation === "step") return values[key];
    const span = times[key + 1] - times[key];
    const t = (seconds - times[key]) / span;
    return values[key].map((from, i) => {
      const to = values[key + 1][i];
      if (keys[key].interpolation === "linear") return from + (to - from) * t;
      return hermite(from, slope(key, i) * span, to, slope(key + 1, i) * span, t);
    });
  };
  return { at: at as Curve<Value>["at"], varies: true };
}

/**
 * An entry at any time: each key that its `keyframes` give follows them. Where a value has several spellings, `readers`
 * has the function that turns each into the same list of numbers.
 */
export function animate<Entry extends { keyframes?: readonly Keyframe[] }>(
  entry: Entry,
  fps: number,
  readers: Record<string, (written: never) => readonly number[]> = {},
): (seconds: number) => Entry {
  const keyframes = (entry.keyframes ?? []) as readonly (Keyframe & Record<string, unknown>)[];
  const names = new Set(keyframes.flatMap((key) => Object.keys(key).filter((name) => key[name] !== undefined)));
  const curves = [...names]
    .filter((name) => name !== "frame" && name !== "interpolation")
    .map((name) => {
      const listed = (written: unknown): readonly number[] | undefined =>
        written === undefined ? undefined : (readers[name]?.(written as never) ?? ([written].flat() as number[]));
      return { name, curve: curveOf(keyframes, (key) => listed(key[name]), [], fps) };
    });
  if (curves.length === 0) return () => entry;
  return (seconds) => {
    const values = curves.map(({ name, curve }): [string, unknown] => {
      const value = curve.at(seconds);
      return [name, value.length === 1 ? value[0] : value];
    });
    return { ...entry, ...Object.fromEntries(values) };
  };
}
