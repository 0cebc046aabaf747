import type { Float, Vec3 } from "@rayfarm/jit";
import type { Color } from "@rayfarm/scene/frame";
import type { GraphNode, NodeTypeName, NodeTypes } from "@rayfarm/scene/graph";
import type { Lobe } from "../bsdf/lobe.js";
import type { VolumeCoefficients } from "../media/volume.js";
import type { InputsOf, PropertiesOf } from "./node.js";
import type { LobeFrame } from "./shader/lobe-frame.js";

type InputName<Type extends NodeTypeName> = keyof NodeTypes[Type]["inputs"];

/** A node's inputs as the material gives them: numbers, or links whose values are not known yet. */
export type WrittenInputs<Type extends NodeTypeName> = Record<InputName<Type>, GraphNode["inputs"][string]>;

type Staged<Type extends NodeTypeName, Result> = (
  inputs: InputsOf<Type>,
  properties: PropertiesOf<Type>,
  frame: LobeFrame,
) => Result;

/**
 * A node whose output is a closure. The compiler weights each part by the Mix Shader nodes above it, and sums them.
 * Normals and tangents are in the world's space.
 */
export interface ShaderNode<Type extends NodeTypeName> {
  /** Lobes that are known to be black leave no code. */
  lobes?: Staged<Type, Lobe[]>;
  /** For the albedo pass and the denoiser. */
  albedo?: (inputs: InputsOf<Type>, properties: PropertiesOf<Type>) => Vec3;
  emission?: {
    radiance: Staged<Type, Vec3>;
    /** About its mean. Black means that it emits nothing. */
    typical(inputs: WrittenInputs<Type>): Color;
  };
  transparent?: {
    color: Staged<Type, Vec3>;
    isPresent(inputs: WrittenInputs<Type>, properties: PropertiesOf<Type>): boolean;
  };
  subsurface?: {
    isPresent(inputs: WrittenInputs<Type>, properties: PropertiesOf<Type>): boolean;
    /** That of the diffuse lobe by which a walk comes out. */
    normal(inputs: InputsOf<Type>): Vec3;
  };
  holdout?: () => Float;
  volume?: {
    coefficients(inputs: InputsOf<Type>): VolumeCoefficients;
    scatters(inputs: WrittenInputs<Type>): boolean;
  };
  readsRay?(properties: PropertiesOf<Type>): boolean;
  /** The inputs that make no difference here. They become 0, so that they cost nothing and part no variants. */
  ignores?(inputs: WrittenInputs<Type>, properties: PropertiesOf<Type>): InputName<Type>[];
}

/** An input as a colour, where a link counts as white. */
export function typicalValue(input: GraphNode["inputs"][string]): Color {
  const channel = (index: number): number =>
    typeof input === "number" ? input : input === undefined || "node" in input ? 1 : input[index];
  return [channel(0), channel(1), channel(2)];
}

export function typicalEmission(color: GraphNode["inputs"][string], strength: GraphNode["inputs"][string]): Color {
  const [r, g, b] = typicalValue(color).map((channel) => Math.max(0, channel * typicalValue(strength)[0]));
  return [r, g, b];
}
