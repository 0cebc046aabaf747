// The camera and the lights go around, not the model: the picture is the same, and nothing has to be built again.
import type { Matrix } from "../frame.js";
import { add, length, multiply, normalize, rotation, scale, translation } from "../math/index.js";
import type { Body } from "../models/model.js";
import type { Rig } from "./camera.js";
import type { Framing } from "./framing.js";
import { quad, stillBody } from "./shapes.js";

/** Moves the camera so that the subject seems to have turned counter-clockwise, as seen from above. */
export function orbit({ up, pivot }: Rig, turns: number): Matrix {
  const aroundOrigin = multiply(rotation(normalize(up), -360 * turns), translation(scale(pivot, -1)));
  return multiply(translation(pivot), aroundOrigin);
}

/** A shadow catcher under a bare model, a little below it so that it never shares a plane with its base. */
export function groundUnder({ center, halfSize }: Framing): Body {
  const radius = length(halfSize) || 1;
  const middle = add(center, [0, -halfSize[1] - 5e-4 * radius, 0]);
  return stillBody(quad(middle, [40 * radius, 0, 0], [0, 0, -40 * radius]), { type: "shadow-catcher" });
}
