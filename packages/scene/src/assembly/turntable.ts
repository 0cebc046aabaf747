// The camera and the lights go around, not the model: the picture is the same, and nothing has to be built again.
import type { Matrix } from "../frame.js";
import { multiply, normalize, rotation, scale, translation } from "../math/index.js";
import type { CameraRig } from "./camera.js";

/** Moves the camera so that the subject seems to have turned counter-clockwise, as seen from above. */
export function orbit({ up, pivot }: CameraRig, turns: number): Matrix {
  const aroundOrigin = multiply(rotation(normalize(up), -360 * turns), translation(scale(pivot, -1)));
  return multiply(translation(pivot), aroundOrigin);
}
