import * as z from "zod/mini";
import { keyframesOf } from "./keyframe-schema.js";
import { amount, between, direction, optional, pairOf, real, size, vector } from "./values.js";

const view = {
  position: optional(vector, "Where the camera is. Without it: a model's camera, else a view of everything."),
  lookAt: optional(vector, "The point in the middle of the picture. The origin by default."),
  up: optional(direction, "+Y by default."),
  fov: optional(between(0.001, 1800), "The field of view in degrees, along the side that fit names; 40 by default."),
  lensRadius: optional(amount, "Above 0, what is out of focus is blurred."),
  focusDistance: optional(size, "By default, the distance to lookAt."),
  height: optional(size, "What an orthographic view spans, in world units, along the side that fit names."),
  shift: optional(pairOf(real), "Moves the view right and up without turning it, in lengths of the fitted side."),
  near: optional(amount, "What is nearer than this is not seen."),
  far: optional(size, "What is further than this is not seen."),
  bladeRotation: optional(real, "Turns the aperture's polygon, in degrees."),
  lensRatio: optional(between(0.001, 1000), "The aperture's height over its width, as in an anamorphic lens."),
};

export const cameraSchema = z.strictObject({
  type: optional(z.enum(["perspective", "orthographic", "equirectangular", "fisheye"]), "Perspective by default."),
  name: optional(z.string(), "Picks one of the models' cameras."),
  ...view,
  fit: optional(
    z.enum(["vertical", "horizontal", "auto"]),
    "The picture's side that fov, height and shift go by. Vertical by default; auto is the longer one.",
  ),
  pixelAspect: optional(between(0.001, 1000), "A pixel's width over its height."),
  blades: optional(z.int().check(z.gte(3), z.lte(100)), "Makes the aperture a polygon with this many sides."),
  longitude: optional(pairOf(between(-360, 360)), "Equirectangular: the degrees at the left and right edges."),
  latitude: optional(pairOf(between(-90, 90)), "Equirectangular: the degrees at the bottom and top edges."),
  focalLength: optional(size, "Makes a fisheye equisolid. In lengths of the fitted side."),
  keyframes: keyframesOf(view),
});

export type CameraEntry = z.output<typeof cameraSchema>;
