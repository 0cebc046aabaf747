/** Inputs that several materials read in the same way. */
import { type Float, float, type Vec3 } from "@rayfarm/jit";
import type { Color, ColorInput, NumberInput, Opacity } from "@rayfarm/scene/frame";
import type { Bsdf } from "../bsdf/bsdf.js";
import type { Input, MaterialInputs, ScatteringPoint } from "./material.js";

/** A material's `color`, which vertex colours multiply. */
export function surfaceColor(input: ColorInput, inputs: MaterialInputs): Input<Vec3> {
  const color = inputs.color(input);
  return (point) => color(point).mul(point.vertexColor);
}

/** A colour as a share of light: no surface gives back more than it receives. */
export function reflectance(color: Input<Vec3>): Input<Vec3> {
  return (point) => color(point).map((channel) => channel.clamp(0, 1));
}

export function fraction(input: number | NumberInput, inputs: MaterialInputs): Input<Float> {
  const number = inputs.number(input);
  return (point) => number(point).clamp(0, 1);
}

/** An upper bound, for a texture within 0 and 1. */
export const largest = ({ value, offset = 0, texture }: NumberInput): number =>
  offset + (texture === undefined ? value : Math.max(value, 0));

/** A roughness of 0 stays a constant even in general code, since only that makes a lobe a delta. */
export function roughnessOf(input: NumberInput, inputs: MaterialInputs): Input<Float> {
  return input.value === 0 && (input.offset ?? 0) === 0 ? () => float(0) : fraction(input, inputs);
}

/**
 * `make(parameters)`, for a function that reads nothing else. Telling which materials can share code then takes only
 * the staging of its parameters, which for a large BSDF is many times quicker.
 */
export function sharedBsdf<Parameters extends object>(
  point: ScatteringPoint,
  make: (parameters: Parameters) => Bsdf,
  parameters: Parameters,
): Bsdf {
  return point.standIn?.(make, parameters) ?? make(parameters);
}

export function isBlack(color: Color): boolean {
  return color.every((channel) => channel === 0);
}

export function opacityOf(opacity: Opacity | undefined, inputs: MaterialInputs): Input<Float> | undefined {
  if (opacity === undefined) return undefined;
  const alpha = inputs.number(opacity.alpha);
  const cutoff = opacity.cutoff === undefined ? undefined : inputs.number(opacity.cutoff);
  return (point) => {
    const coverage = alpha(point).mul(point.vertexAlpha);
    return cutoff === undefined ? coverage.clamp(0, 1) : coverage.ge(cutoff(point)).select(1, 0);
  };
}

/** About the mean of a radiance. An image is not decoded yet, and those that emit are mostly dark. */
export function typicalRadiance({ value, texture }: ColorInput): Color {
  const mean = (channel: number): number =>
    texture === undefined ? 1 : texture.type === "checker" ? (texture.even[channel] + texture.odd[channel]) / 2 : 0.25;
  return [value[0] * mean(0), value[1] * mean(1), value[2] * mean(2)];
}
