/** The keys of `curves` and `points`, beside those that place them. */
import * as z from "zod/mini";
import { LIMITS } from "../limits.js";
import { amount, file, optional, pairOf, preset, real, share, tint } from "./values.js";

const POINT_ADVICE = "It should be [x, y, z], or [x, y, z, radius].";
const point = z.tuple([real, real, real, z.optional(amount)], POINT_ADVICE);

const rootAndTip = z.union([amount, pairOf(amount)], "It should be one number, or two as [root, tip].");

const stored = {
  file: optional(file, "A file of arrays that holds them."),
  deformed: optional(z.strictObject({ file }), "More arrays: those that change between frames."),
  selfShadow: preset(z.boolean(), true, "If false, a ray that leaves one cannot meet it again, as in Cycles."),
};

const children = z.strictObject({
  count: z.int().check(z.gte(1), z.lte(LIMITS.curvePoints), z.describe("How many take each strand's place.")),
  spread: preset(rootAndTip, 0.1, "How far they lie from it."),
  frizz: preset(amount, 0, "How far each tip strays from there."),
  shorten: preset(share, 0, "The most that one may lack of the strand's length."),
  seed: preset(z.int().check(z.gte(0), z.lt(2 ** 32)), 0, "Another number gives other children."),
});

export const curveKeys = {
  strands: optional(
    z.array(z.array(point).check(z.minLength(2, "A strand needs two points or more."))),
    "The points of each, from root to tip.",
  ),
  radius: optional(rootAndTip, "Of the points in strands that have none. 0.01 by default."),
  uvs: optional(z.array(pairOf(real)), "One for each of strands, with v = 0 at an image's top."),
  colors: optional(z.array(tint), "One for each of strands. It multiplies the material's colour."),
  children: optional(children, "Draws a lock of many strands in place of each of strands."),
  form: preset(
    z.enum(["round", "tube", "ribbon"]),
    "round",
    "A tube has flat ends. A ribbon is flat, and faces each ray.",
  ),
  steps: optional(
    z.literal([1, 2, 4, 8, 16, 32, 64, 128]),
    "Straight steps between two points. By default, enough to look smooth.",
  ),
  firstStrand: optional(
    z.int().check(z.gte(0), z.lt(2 ** 31)),
    "The first strand's number, which its random number follows from.",
  ),
  ...stored,
};

export const pointKeys = {
  points: optional(z.array(point), "The spheres' centres."),
  radius: optional(amount, "Of those in points that have none. 0.01 by default."),
  colors: optional(z.array(tint), "One for each of points. It multiplies the material's colour."),
  ...stored,
};

export type WrittenPoint = z.output<typeof point>;
export type Children = z.output<typeof children>;
