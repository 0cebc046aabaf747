/**
 * What a type of shader node takes and gives. Every name follows from Blender's, split into words at spaces,
 * underscores and changes of case:
 *
 * - a type is `bl_idname` without "ShaderNode", in kebab case: `tex-noise`, `val-to-rgb`, `uv-map`;
 * - a socket is its `identifier`, and a property its RNA name, in camel case: `baseColor`, `value001`, `blendType`;
 * - an enum value is its identifier in kebab case: `multi-ggx`, `3d`.
 *
 * Inputs and properties are keys of one entry, so their names must differ. Angles are in radians.
 */
import type * as z from "zod/mini";
import type { Vector } from "../frame.js";

export type SocketType = "float" | "vector" | "color" | "shader";

/** What an input takes from the surface when the entry leaves it out. */
export type ImplicitInput = "generated" | "uv" | "position" | "normal" | "tangent" | "strandRandom";

export interface InputSocket<Type extends SocketType = SocketType> {
  type: Type;
  preset?: number | Vector | ImplicitInput;
  /** A number written here becomes a constant of the code, as a loop's count should. Others are data. */
  literal?: boolean;
}

/** Decides the node's code. */
export interface Choice<Value extends string | boolean = string | boolean> {
  kind: "choice";
  /** The first is the default. */
  values: readonly Value[];
}

/** The name of an attribute. */
export interface Name {
  kind: "name";
}

/** Data of any length, such as a colour ramp. It never decides code. */
export interface TableProperty {
  kind: "table";
  /** Called on first use, which keeps start-up short. It carries its own default. */
  schema: () => z.ZodMiniType;
  /** Gives rows of four numbers. `entry` is the whole node. */
  rows: (value: never, entry: never) => Float32Array;
}

/** The keys `file`, `tiles`, `colorSpace` and `alphaMode` of the entry. */
export interface ImageProperty {
  kind: "image";
}

/** The keys `file`, `grid` and `fit` of the entry. */
export interface VoxelProperty {
  kind: "voxels";
}

export type Property = Choice | Name | TableProperty | ImageProperty | VoxelProperty;

export interface NodeType {
  /** One sentence, for editors. */
  about: string;
  inputs: Record<string, InputSocket>;
  properties?: Record<string, Property>;
  outputs: Record<string, SocketType>;
  /** The output that a link means if it names only the node. Absent: the first. */
  mainOutput?: (entry: Record<string, unknown>) => string;
}

export const float = (preset = 0, { literal = false } = {}): InputSocket<"float"> => ({
  type: "float",
  preset,
  literal,
});
export const color = (preset: number | Vector = 0): InputSocket<"color"> => ({ type: "color", preset });
export const vector = (preset: InputSocket["preset"] = 0): InputSocket<"vector"> => ({ type: "vector", preset });
export const shader: InputSocket<"shader"> = { type: "shader" };

/** The first is the default. */
export const choice = <const Value extends string>(...values: Value[]): Choice<Value> => ({ kind: "choice", values });
export const flag = (preset = false): Choice<boolean> => ({ kind: "choice", values: [preset, !preset] });
export const name: Name = { kind: "name" };
export const voxels: VoxelProperty = { kind: "voxels" };
export const image: ImageProperty = { kind: "image" };

export function table<Schema extends z.ZodMiniType>(
  schema: () => Schema,
  rows: (value: z.output<Schema>, entry: Record<string, unknown>) => Float32Array,
): TableProperty {
  return { kind: "table", schema, rows };
}
