import * as z from "zod/mini";
import { LIMITS } from "../limits.js";
import { between, optional, preset } from "./values.js";

const keyframe = {
  frame: between(-1, LIMITS.frameNumber),
  interpolation: preset(z.enum(["linear", "smooth", "step"]), "linear", "How values go from here to the next key."),
};

type Values<Shape extends z.core.$ZodShape> = { [Key in keyof Shape]: z.ZodMiniOptional<Shape[Key]> };
type Keyframe<Shape extends z.core.$ZodShape> = z.ZodMiniObject<typeof keyframe & Values<Shape>, z.core.$strict>;

/** The `keyframes` key of an entry. Each keyframe may give any of these values, which must have no defaults. */
export function keyframesOf<Shape extends z.core.$ZodShape>(
  values: Shape,
): z.ZodMiniOptional<z.ZodMiniArray<Keyframe<Shape>>> {
  const { shape } = z.partial(z.strictObject(values));
  return optional(z.array(z.strictObject({ ...keyframe, ...shape }) as Keyframe<Shape>), "Values at given frames.");
}
