// The settings that scene files, the command line and the farm's API share. This module loads only zod/mini.
import * as z from "zod/mini";
import { SceneError } from "./error.js";
import { LIMITS } from "./limits.js";
import { passKeys } from "./passes.js";

export { formatFrames, parseFrames } from "./frame-list.js";
export { LIMITS } from "./limits.js";

export const TONE_MAPS = ["clamp", "max-to-one", "neutral", "agx"] as const;
export type ToneMap = (typeof TONE_MAPS)[number];

const whole = (least: number, most: number): z.ZodMiniInt => z.int().check(z.gte(least), z.lte(most));

const stops = z.number().check(z.gte(-64), z.lte(64));

export const lutSchema = z.strictObject({
  file: z.string().check(z.minLength(1), z.maxLength(4096), z.describe("A .cube file.")),
  log2: z.optional(
    z.tuple([stops, stops], "It should be two numbers of stops, such as [-12, 9].").check(
      z.refine(([low, high]) => low < high, "The first should be below the second."),
      z.describe("The base 2 logarithms of the light at the table's ends. The table then replaces tone mapping."),
    ),
  ),
});

const toneSchema = z.strictObject({
  toneMap: z.enum(TONE_MAPS).check(z.describe("How light above 1 is brought into range.")),
  exposure: z
    .union([stops, z.literal("auto")], "It should be a number of stops, or auto.")
    .check(z.describe("In stops, or auto to meter the first frame.")),
  transfer: z.enum(["srgb", "linear"]).check(z.describe("How values are encoded.")),
});

const NAMED_COLORS = new Map([
  ["white", "ffffff"],
  ["black", "000000"],
  ["gray", "808080"],
  ["grey", "808080"],
]);

/** As `#rrggbb`, or nothing if the text is no colour. The `#` may be left out, since shells take it for a comment. */
export function parseBackground(text: string): string | undefined {
  const written = text.trim().toLowerCase();
  const digits = NAMED_COLORS.get(written) ?? /^#?([\da-f]{3}|[\da-f]{6})$/.exec(written)?.[1];
  return digits && `#${digits.length === 3 ? digits.replace(/./g, "$&$&") : digits}`;
}

const backgroundSchema = z.string().check(
  z.maxLength(100),
  z.refine(
    (text) => parseBackground(text) !== undefined,
    'It should be white, black, grey, or a colour in quotes, such as "#fff" or "#f4f0e8".',
  ),
  z.describe('A colour such as "#fff", laid behind the picture after tone mapping, in place of the environment.'),
);

export const outputSettingsSchema = z.extend(toneSchema, {
  lut: z.optional(lutSchema),
  background: z.optional(backgroundSchema),
});

/** These shape every output but EXR. An `auto` exposure is metered on frame 1, whatever frames are rendered. */
export type OutputSettings = z.infer<typeof outputSettingsSchema>;

const bounceLimit = whole(0, LIMITS.bounces);
const brightness = z.number().check(z.gt(0), z.lte(LIMITS.magnitude));

/** Checks a frame's `RenderSettings`. */
export const renderSettingsSchema = z.strictObject({
  width: whole(1, LIMITS.pictureSide).check(z.describe("In pixels.")),
  height: whole(1, LIMITS.pictureSide).check(z.describe("In pixels.")),
  samples: whole(1, LIMITS.samples).check(z.describe("Per pixel; with noise, the most that a pixel gets.")),
  maxBounces: whole(0, LIMITS.bounces).check(z.describe("N allows N + 1 scatterings; 0 is direct light.")),
  glassBounces: z.optional(
    bounceLimit.check(z.describe("Bounces on glass that are not counted: 64, or 0 if maxBounces is given.")),
  ),
  bounces: z.optional(
    z
      .partial(
        z.strictObject({
          diffuse: bounceLimit,
          glossy: bounceLimit,
          transmission: bounceLimit,
          volume: bounceLimit,
          transparent: bounceLimit,
        }),
      )
      .check(z.describe("Limits for each kind of bounce, and for the transparent surfaces that a path passes.")),
  ),
  clamp: z.optional(
    z
      .union(
        [brightness, z.partial(z.strictObject({ direct: brightness, indirect: brightness }))],
        "It should be a number above 0, or { direct, indirect }.",
      )
      .check(
        z.describe("The most that one sample of light adds. A number limits indirect light. It darkens caustics."),
      ),
  ),
  filterGlossy: z.optional(
    z.number().check(z.gte(0), z.lte(100), z.describe("Blurs the caustics of shader graphs, as in Cycles.")),
  ),
  caustics: z.optional(
    z
      .partial(z.strictObject({ reflective: z.boolean(), refractive: z.boolean() }))
      .check(z.describe("False switches those caustics of shader graphs off.")),
  ),
  coincidentShadows: z.optional(
    z.boolean().check(z.describe("Faces that lie in one place shade each other, as in Cycles.")),
  ),
  guiding: z.optional(
    z.boolean().check(z.describe("Learns where light comes from. By default, where a trial finds that it pays.")),
  ),
  seed: whole(0, 0xffff_ffff).check(z.describe("Another seed gives other noise.")),
  filter: z.enum(["box", "smooth", "blackman-harris", "gaussian"]).check(z.describe("The pixel filter.")),
  filterWidth: z.optional(
    z
      .number()
      .check(z.gte(0.01), z.lte(16), z.describe("In pixels. By default 1 for box, 2 for smooth, and else 1.5.")),
  ),
  noise: z.optional(
    z
      .number()
      .check(
        z.gt(0),
        z.lte(1),
        z.describe("The relative error accepted at 64 samples. It grows as the root of the samples taken."),
      ),
  ),
  transparent: z.boolean().check(z.describe("The camera sees alpha 0 in place of the environment.")),
  passes: z.boolean().check(z.describe("Adds albedo, normal, depth, object id and sample count to an EXR.")),
  ...passKeys,
  denoise: z.boolean().check(z.describe("Filters the noise out of the finished picture.")),
});

export const timingSchema = z.strictObject({
  fps: z.number().check(z.gte(0.001), z.lte(1000), z.describe("Frames a second. Frame 1 is at 0 seconds.")),
  shutter: z.number().check(z.gte(0), z.lte(1), z.describe("Motion blur: the share of a frame that is exposed.")),
  clip: z.string().check(z.maxLength(1000), z.describe("The glTF animation to play: a name, a number, all or none.")),
});

/** Degrees to the right of the front, from which the camera looks along -Z, and above the horizon. */
export type View = readonly [azimuth: number, elevation: number];

const VIEWS = new Map<string, View>([
  ["front", [0, 0]],
  ["back", [180, 0]],
  ["left", [-90, 0]],
  ["right", [90, 0]],
  ["top", [0, 90]],
  ["three-quarter", [30, 20]],
]);
const VIEW_ADVICE = `It should be ${[...VIEWS.keys()].join(", ")}, or an azimuth and an elevation in degrees, such as 45,15.`;

/** Nothing if the text is no view. */
export function parseView(text: string): View | undefined {
  const match = /^([-+]?\d{1,4}(?:\.\d+)?), ?([-+]?\d{1,2}(?:\.\d+)?)$/.exec(text);
  return match && Math.abs(Number(match[2])) <= 90 ? [Number(match[1]), Number(match[2])] : VIEWS.get(text);
}

/** What the command line can change about a scene. `--size` is `width` and `height`. */
export const overridesSchema = z.partial(
  z.strictObject({
    ...renderSettingsSchema.shape,
    ...toneSchema.shape,
    ...timingSchema.shape,
    background: backgroundSchema,
    environment: z.string().check(z.minLength(1), z.maxLength(4096), z.describe("An .hdr or .exr file.")),
    noise: z.optional(z.union([renderSettingsSchema.shape.noise, z.literal(false)])),
    viewLayer: z.string().check(z.maxLength(1000), z.describe("The view layer of a .blend.")),
    allowScripts: z.boolean().check(z.describe("Lets a .blend run its own Python.")),
    variant: z.string().check(z.maxLength(1000), z.describe("The name of a glTF material variant.")),
    camera: z.string().check(z.maxLength(1000), z.describe("The name of one of the scene's cameras.")),
    view: z.string().check(
      z.maxLength(100),
      z.refine((text) => parseView(text) !== undefined, VIEW_ADVICE),
      z.describe("Frames everything from this side."),
    ),
    margin: z
      .number()
      .check(z.gte(0), z.lte(0.45), z.describe("The share of a framed picture left free on each side.")),
    up: z.enum(["y", "z"]).check(z.describe("The models' up axis.")),
    ground: z.boolean().check(z.describe("Stands the subject on a shadow catcher.")),
    studio: z.boolean().check(z.describe("Ignores the models' own cameras and lights.")),
    still: z.boolean().check(z.describe("Only the first frame is wanted, so framing need not hold a far journey.")),
    pictureOnly: z.boolean().check(z.describe("No EXR is wanted, so a .blend's own passes need not be traced.")),
    allowMissing: z.boolean().check(z.describe("Renders without the files that are missing, with a warning.")),
    turntable: whole(1, LIMITS.frameCount).check(z.describe("Turns the scene once in this many frames.")),
  }),
);
export type Overrides = z.infer<typeof overridesSchema>;

/** Reads `1920x1080`, in either letter case. */
export function parseSize(text: string): { width: number; height: number } {
  const match = /^(\d+) ?[x×] ?(\d+)$/i.exec(text.trim());
  if (!match) throw new SceneError(`The size "${text}" should be a width and a height, such as 1920x1080.`);
  return { width: Number(match[1]), height: Number(match[2]) };
}
