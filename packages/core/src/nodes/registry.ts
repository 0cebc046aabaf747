/** The three kinds of node by their types, with the types of their sockets erased for the compiler. */
import type { Float, Vec3 } from "@rayfarm/jit";
import type { Color } from "@rayfarm/scene/frame";
import type { GraphNode, NodeTypeName } from "@rayfarm/scene/graph";
import type { Lobe } from "../bsdf/lobe.js";
import type { VolumeCoefficients } from "../media/volume.js";
import type { AttributeName } from "../shading/object-record.js";
import { converters } from "./converter/index.js";
import { surfaceNodes } from "./input/index.js";
import type { NodeContext } from "./node.js";
import { shaders } from "./shader/index.js";
import type { LobeFrame } from "./shader/lobe-frame.js";
import { textures } from "./texture/index.js";

export type Value = Float | Vec3;
export type Values = Readonly<Record<string, Value>>;
type Staged<Result> = (inputs: Values, properties: object, frame: LobeFrame) => Result;

export interface AnyShaderNode {
  lobes?: Staged<Lobe[]>;
  albedo?(inputs: Values, properties: object): Vec3;
  emission?: { radiance: Staged<Vec3>; typical(inputs: GraphNode["inputs"]): Color };
  transparent?: { color: Staged<Vec3>; isPresent(inputs: GraphNode["inputs"], properties: object): boolean };
  subsurface?: { isPresent(inputs: GraphNode["inputs"], properties: object): boolean; normal(inputs: Values): Vec3 };
  holdout?(): Float;
  volume?: { coefficients(inputs: Values): VolumeCoefficients; scatters(inputs: GraphNode["inputs"]): boolean };
  readsRay?(properties: object): boolean;
  ignores?(inputs: GraphNode["inputs"], properties: object): string[];
}

export interface AnyValueNode {
  outputs(inputs: Values, properties: object, context: NodeContext): Values;
  attributes?(properties: object, wants: NodeContext["wants"]): AttributeName[];
  readsTangents?: boolean;
  readsRay?: boolean;
  differentiates?: boolean;
  /** Whether it depends on nothing but its inputs and properties. */
  isPure?: boolean;
}

/** A type of node that has no code fails to compile here. The compiler itself deals with the two that join shaders. */
type Others = Exclude<NodeTypeName, keyof typeof surfaceNodes | keyof typeof shaders | "mix-shader" | "add-shader">;

const pure = { ...converters, ...textures } satisfies Record<Others, unknown>;

export const SHADER_NODES = shaders as unknown as Readonly<Record<string, AnyShaderNode | undefined>>;

export const VALUE_NODES = {
  ...Object.fromEntries(Object.entries(pure).map(([type, outputs]) => [type, { outputs, isPure: true }])),
  ...surfaceNodes,
} as unknown as Readonly<Record<string, AnyValueNode | undefined>>;
