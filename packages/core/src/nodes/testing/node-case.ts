/** A case is one node, with some inputs fixed and others that differ at each of a few probes. */
import type { NodeTypeName } from "@rayfarm/scene/graph";

export const PROBES = 8;

/** As in a scene file, without links. */
type NodeEntry = { type: NodeTypeName } & Record<string, unknown>;

export interface NodeCase {
  name: string;
  node: NodeEntry;
  /** A number, or three, for each probe. */
  inputs: Record<string, number[] | number[][]>;
  /** By default, all that Blender shows in the node's mode. */
  outputs?: string[];
  /** The one major version of Blender that has this. */
  blender?: 4 | 5;
  /** As a share of 1 + |Cycles' value|. */
  tolerance?: number;
}

/** By case and output: the numbers of each probe in turn. */
export type CyclesValues = Record<string, Record<string, number[]>>;

export const CYCLES_VALUES = new URL("cycles-values.json", import.meta.url);

/** An input's values, or how to draw them from random numbers between 0 and 1. */
export type Varying = number[] | number[][] | ((random: () => number) => number[] | number[][]);

const eachProbe = <T>(make: () => T): T[] => Array.from({ length: PROBES }, make);

export const numbers = (low: number, high: number) => (random: () => number) =>
  eachProbe(() => low + (high - low) * random());

export const vectors = (low: number, high: number) => (random: () => number) =>
  eachProbe(() => [0, 1, 2].map(() => low + (high - low) * random()));

/** It is named by its node and the names of its inputs, and that name seeds its random numbers. */
export function nodeCase(
  node: NodeEntry,
  varying: Record<string, Varying>,
  { label, ...options }: Pick<NodeCase, "outputs" | "blender" | "tolerance"> & { label?: string } = {},
): NodeCase {
  const { type, ...settings } = node;
  const words = Object.entries(settings).flatMap(([key, value]) =>
    typeof value === "string" ? value : typeof value === "object" ? [] : `${key}=${JSON.stringify(value)}`,
  );
  const name = [type, ...words, label ?? []].flat().join(" ");
  let state = Buffer.from(name).reduce((sum, byte) => (sum * 31 + byte) % 2147483647, 1);
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const inputs = Object.entries(varying).map(([key, given]) => [
    key,
    typeof given === "function" ? given(random) : given,
  ]);
  return { name, node, inputs: Object.fromEntries(inputs) as NodeCase["inputs"], ...options };
}

export function firstMismatch(
  { inputs, tolerance = 1e-4 }: NodeCase,
  got: number[],
  wanted: number[],
): string | undefined {
  const index = wanted.findIndex((value, at) => !(Math.abs(got[at] - value) <= tolerance * (1 + Math.abs(value))));
  if (index < 0) return undefined;
  const probe = Math.floor((index * PROBES) / wanted.length);
  const given = Object.entries(inputs).map(([key, values]) => `${key} ${String(values[probe])}`);
  return `${got[index]} and not ${wanted[index]}, for ${given.join("; ")}`;
}
