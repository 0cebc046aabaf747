// The small values that scene files are made of.
import * as z from "zod/mini";
import type { Color, Pair, Vector } from "../frame.js";
import { LIMITS } from "../limits.js";
import { srgbToLinear } from "../math/index.js";

export const between = (least: number, most: number): z.ZodMiniNumber<number> =>
  z.number().check(z.gte(least), z.lte(most));

export const real = between(-LIMITS.magnitude, LIMITS.magnitude);
export const amount = between(0, LIMITS.magnitude);
export const share = between(0, 1);
export const size = z.number().check(z.gt(0), z.lte(LIMITS.magnitude));
export const file = z.string().check(z.minLength(1), z.maxLength(4096));

export const vector = z.tuple([real, real, real], "It should be three numbers, [x, y, z].");
export const direction = vector.check(z.refine((xyz) => xyz.some((x) => Math.abs(x) > 1e-30), "It needs a length."));

export const COLOR_ADVICE = 'A colour is [r, g, b], one number for grey, or "#rrggbb" in quotes.';

type WrittenColor = number | string | Color;

function colorOf(channel: z.ZodMiniNumber<number>): z.ZodMiniType<WrittenColor, WrittenColor> {
  const hex = z.string().check(z.regex(/^#[\da-fA-F]{6}$/, COLOR_ADVICE));
  return z.union([channel, z.tuple([channel, channel, channel], COLOR_ADVICE), hex], COLOR_ADVICE);
}

/** Of light, which has no upper bound. */
export const color = colorOf(amount);
/** Of a surface, which cannot give back more than it gets. */
export const tint = colorOf(
  z.number().check(z.gte(0), z.lte(1, 'It should be at most 1. For a colour from 0 to 255, write "#rrggbb".')),
);

export function toColor(written: WrittenColor, factor = 1): Color {
  const channel = (i: number): number => {
    if (typeof written === "string") return srgbToLinear(parseInt(written.slice(1 + 2 * i, 3 + 2 * i), 16) / 255);
    return typeof written === "number" ? written : written[i];
  };
  return [channel(0) * factor, channel(1) * factor, channel(2) * factor];
}

export const perAxis = z.union([real, vector], "It should be one number, or three as [x, y, z].");
export const toVector = (written: number | Vector): Vector =>
  typeof written === "number" ? [written, written, written] : written;

export const pairOf = (each: z.ZodMiniNumber<number>): z.ZodMiniType<Pair, Pair> =>
  z.tuple([each, each], "It should be two numbers.");
export const toPair = (written: number | Pair): Pair => (typeof written === "number" ? [written, written] : written);

export const rayTypes = z.array(z.enum(["camera", "diffuse", "glossy", "transmission", "volume"]));

/** A key that may be left out. Editors show its description. */
export function optional<Schema extends z.ZodMiniType>(schema: Schema, about: string): z.ZodMiniOptional<Schema> {
  return z.optional(schema).check(z.describe(about));
}

/** A key with a default. */
export function preset<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: z.util.NoUndefined<z.output<Schema>>,
  about: string,
): z.ZodMiniDefault<Schema> {
  return z._default(schema, value).check(z.describe(about));
}
