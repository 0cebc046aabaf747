/**
 * The arrays of `curves` and `points`: `points`, `starts`, and for each point or strand `point/NAME` and `strand/NAME`,
 * where NAME is `uvs`, `colors`, or `@` and an attribute's name.
 */
import { SceneError } from "../error.js";
import type { CurveAttribute, Curves } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { finite } from "../models/mesh.js";
import type { NamedArrays } from "./arrays.js";

export type CurveArrays = Pick<Curves, "points" | "starts" | "uvs" | "colors" | "attributes">;

const WIDTHS: Record<string, number[] | undefined> = { uvs: [2], colors: [3, 4] };

export function arraysOfCurves({ points, starts, uvs, colors, attributes = {} }: CurveArrays): NamedArrays {
  const arrays: NamedArrays = new Map([["points", points]]);
  if (starts) arrays.set("starts", starts);
  const named = Object.entries(attributes).map(([name, table]) => [`@${name}`, table] as const);
  for (const [name, table] of [["uvs", uvs] as const, ["colors", colors] as const, ...named])
    if (table) arrays.set(`${table.perPoint ? "point" : "strand"}/${name}`, table.values);
  return arrays;
}

export function curvesOfArrays(
  arrays: NamedArrays,
  isCloud: boolean,
  label: string,
  warn: (message: string) => void,
): CurveArrays {
  const refuse = (problem: string): never => {
    throw new SceneError(`${label} does not hold ${isCloud ? "points" : "curves"}: ${problem}.`);
  };
  const [points, starts] = [arrays.get("points"), isCloud ? undefined : arrays.get("starts")];
  if (!(points instanceof Float32Array) || points.length % 4 !== 0)
    return refuse('it needs "points", with x, y, z and a radius for each as f32');
  const count = points.length / 4;
  checkLimit(label, count, "points", LIMITS.curvePoints);
  if (starts instanceof Float32Array || (!isCloud && !(starts && risesTo(starts, count))))
    return refuse(`it needs "starts" as u32, rising from 0 to the number of points, which is ${count}`);

  const tables: [string, CurveAttribute][] = [];
  for (const [key, values] of arrays) {
    if (key === "points" || (key === "starts" && !isCloud)) continue;
    const [, domain, name] =
      /^(point|strand)\/(uvs|colors|@.+)$/s.exec(key) ??
      refuse(`"${key}" should be point/ or strand/, then uvs, colors or @NAME`);
    const items = domain === "point" || !starts ? count : starts.length - 1;
    const width = (WIDTHS[name] ?? [1, 2, 3, 4]).find((each) => each * items === values.length);
    if (!(values instanceof Float32Array) || width === undefined)
      return refuse(`"${key}" does not fit its ${items} ${domain}s`);
    tables.push([name, { values: finite(values), width, perPoint: domain === "point" }]);
  }
  const { uvs, colors } = Object.fromEntries(tables) as Partial<Record<string, CurveAttribute>>;
  const named = tables.filter(([name]) => name.startsWith("@")).map(([name, table]) => [name.slice(1), table] as const);
  const usable = cleanPoints(points, starts, (problem) => warn(`${label}: ${problem}`));
  return { points: usable, starts, uvs, colors, attributes: Object.fromEntries(named) };
}

function risesTo(starts: Uint32Array, count: number): boolean {
  for (let i = 1; i < starts.length; i++) if (starts[i] <= starts[i - 1]) return false;
  return starts[0] === 0 && starts.at(-1) === count;
}

/** A negative radius counts as its size. A strand or a sphere with a number that is not usable shrinks to nothing. */
function cleanPoints(
  points: Float32Array,
  starts: Uint32Array | undefined,
  warn: (problem: string) => void,
): Float32Array {
  const usable = finite(points);
  let isNegative = false;
  for (let at = 3; at < points.length; at += 4) isNegative ||= points[at] < 0;
  if (usable === points && !isNegative) return points;
  const clean = usable.map((value, at) => (at % 4 === 3 ? Math.abs(value) : value));
  let dropped = 0;
  for (let item = 0; item < (starts ? starts.length - 1 : points.length / 4); item++) {
    const [from, to] = [4 * (starts?.[item] ?? item), 4 * (starts?.[item + 1] ?? item + 1)];
    if (points.subarray(from, to).every((value, at) => value === usable[from + at])) continue;
    clean.fill(0, from, to);
    dropped++;
  }
  if (dropped > 0)
    warn(`${dropped} of its ${starts ? "strands" : "points"} have numbers that are not finite, and are left out.`);
  return clean;
}
