import * as z from "zod/mini";
import { LIMITS } from "../limits.js";
import { groupSchema } from "../passes.js";
import { lutSchema, outputSettingsSchema, renderSettingsSchema, timingSchema } from "../settings.js";
import { cameraSchema } from "./camera-schema.js";
import { curveKeys, pointKeys } from "./curve-schema.js";
import { keyframesOf } from "./keyframe-schema.js";
import { environmentSchema, lightSchema } from "./light-schema.js";
import { materialSchema, mediumKeys } from "./material-schema.js";
import { amount, direction, file, optional, perAxis, preset, real, size, vector } from "./values.js";

const pose = {
  translate: optional(vector, "Applied last."),
  rotate: optional(vector, "Degrees about x, then y, then z."),
  scale: optional(perAxis, "Applied first."),
};

const placed = {
  name: optional(z.string(), "For people, and for Cryptomatte."),
  group: optional(groupSchema, "The light group of its emission."),
  ...pose,
  visibleTo: optional(
    z.array(z.enum(["camera", "diffuse", "glossy", "transmission", "volume", "shadow"])),
    "The rays that meet it. All by default.",
  ),
  holdout: optional(z.boolean(), "The camera sees a hole in its place."),
  keyframes: keyframesOf(pose),
  material: optional(
    z.union([z.string(), materialSchema], "It should be a material, or the name of one."),
    "A name from materials, or a material in place.",
  ),
};

const diced = {
  dicingRate: optional(amount, "Splits edges to about this many pixels before displacement. 0: not at all."),
  edgeLength: optional(size, "The same in world units, whatever the camera does."),
};

const center = preset(vector, [0, 0, 0], "The middle.");
const index = z.int().check(z.gte(0));

const matrix = z.array(real).check(z.length(12, "It should be 12 numbers: three rows of four."));

const copied = {
  asset: optional(z.string(), "What it is a part of, for Blender's Cryptomatte of assets."),
  matrices: optional(z.array(matrix).check(z.minLength(1)), "Its place, or its places evenly spaced over span."),
  instances: optional(z.strictObject({ file, count: z.int().check(z.gte(1)) }), "Many copies, with their matrices."),
  span: preset(z.tuple([real, real]), [1, 1], "The frames of the first matrix and of the last."),
  animated: preset(z.boolean(), false, "Whether it differs between snapshots, so is kept out of the still tree."),
  id: optional(z.int().check(z.gte(1), z.lte(LIMITS.instances)), "For the object id pass."),
  attributes: optional(
    z.record(z.string(), z.array(real).check(z.minLength(1), z.maxLength(4))),
    "What shader graphs read of the object.",
  ),
  ...placed,
};

const curves = z.strictObject({ type: z.literal("curves"), ...curveKeys, ...copied });
const points = z.strictObject({ type: z.literal("points"), ...pointKeys, ...copied });

const binaryMesh = z.strictObject({
  type: z.literal("binary-mesh"),
  file,
  deformed: optional(z.strictObject({ file }), "More arrays of the same parts: those that change between frames."),
  materials: preset(z.array(z.string()), [], "A name from materials for each part."),
  ...diced,
  ...copied,
});

const object = z.discriminatedUnion("type", [
  binaryMesh,
  curves,
  points,
  z.strictObject({
    type: z.literal("sphere"),
    center,
    radius: preset(size, 1, "In world units."),
    ...diced,
    ...placed,
  }),
  z.strictObject({
    type: z.literal("quad"),
    corner: optional(vector, "Where the edges u and v start. Without it, the quad is centred on the origin."),
    u: preset(direction, [1, 0, 0], "The edge along a texture's bottom."),
    v: preset(direction, [0, 0, -1], "The edge up a texture's left side."),
    ...diced,
    ...placed,
  }),
  z.strictObject({
    type: z.literal("box"),
    center,
    size: preset(perAxis, 1, "The edges' lengths."),
    ...diced,
    ...placed,
  }),
  z.strictObject({
    type: z.literal("mesh"),
    positions: z.array(vector),
    triangles: z.array(z.tuple([index, index, index], "It should be three indices into positions.")),
    normals: optional(z.array(vector), "One for each position."),
    uvs: optional(z.array(z.tuple([real, real])), "One for each position, with v = 0 at an image's top."),
    ...diced,
    ...placed,
  }),
  z.strictObject({
    type: z.literal("model"),
    file,
    lightScale: optional(
      amount,
      "Multiplies the model's punctual lights. By default 1, or 1/683 for Blender's lumens.",
    ),
    variant: optional(z.string(), "The name of one of its material variants."),
    clip: z.optional(timingSchema.shape.clip),
    up: optional(z.enum(["y", "z", "auto"]), "The file's up axis, which is turned to +Y."),
    ...diced,
    ...placed,
  }),
]);

const lut = optional(
  z.pipe(
    z.union([file, lutSchema], "It should be a .cube file's name, or hold file and log2."),
    z.transform((written) => (typeof written === "string" ? { file: written } : written)),
  ),
  "A .cube file: a grade after tone mapping or, with log2, the whole view transform.",
);

const frames = z.union([z.string(), index], 'It should be a list such as "1-240".');

const animation = z.extend(timingSchema, {
  frames: optional(frames, "The frames to render by default."),
  snapshots: optional(z.record(z.string(), z.strictObject({ file })), "By frame list: what those frames change."),
  still: optional(index, "With snapshots: the frame that a plainly named picture gets."),
});

const fog = z.strictObject({
  ...mediumKeys,
  density: preset(amount, 0.05, "The extinction per unit of length."),
  material: optional(z.string(), "A name from materials, whose volume takes the place of the keys above."),
  endless: preset(z.boolean(), false, "Fills all space, so that no sun or environment gets through."),
});

/** One frame's changes. Its materials and objects join the scene's, and its other keys replace the scene's. */
export const snapshotSchema = z.strictObject({
  seed: z.optional(renderSettingsSchema.shape.seed),
  camera: z.optional(cameraSchema),
  environment: z.optional(environmentSchema),
  fog: z.optional(fog),
  materials: z._default(z.record(z.string(), materialSchema), {}),
  objects: z._default(z.array(z.discriminatedUnion("type", [binaryMesh, curves, points])), []),
  lights: z.optional(z.array(lightSchema)),
});

export const sceneSchema = z.strictObject({
  $schema: optional(z.string(), "For editors."),
  version: preset(z.literal(1, "This Rayfarm reads version 1."), 1, "Of the scene format."),
  render: optional(z.partial(renderSettingsSchema), "What is traced."),
  output: optional(
    z.partial(z.extend(outputSettingsSchema, { lut })),
    "Shapes every output but EXR, which is always linear.",
  ),
  animation: optional(z.partial(animation), "Frame rate, frames and motion blur."),
  up: optional(z.enum(["y", "z"]), "The axis that --view keeps upright; y by default."),
  bare: preset(z.boolean(), false, "Treats the objects as a bare model, which a turntable stands on a ground."),
  camera: optional(cameraSchema, "Absent: the first model's camera, else a view of everything."),
  environment: optional(environmentSchema, "Absent: black if the scene has a light, else a studio."),
  fog: optional(fog, "A medium in the box around the objects, the lights and the camera."),
  materials: preset(z.record(z.string(), materialSchema), {}, "By name."),
  objects: preset(z.array(object), [], "What is seen."),
  lights: preset(z.array(lightSchema), [], "Lights that are not objects."),
});

/** A scene file's contents. */
export type SceneDescription = z.input<typeof sceneSchema>;

/** The same, checked and with its defaults. */
export type Description = z.output<typeof sceneSchema>;
export type ObjectEntry = z.output<typeof object>;
export type BinaryMeshEntry = z.output<typeof binaryMesh>;
export type CurvesEntry = z.output<typeof curves | typeof points>;
export type Snapshot = z.output<typeof snapshotSchema>;
export type SnapshotDescription = z.input<typeof snapshotSchema>;
export type ModelEntry = Extract<ObjectEntry, { type: "model" }>;
