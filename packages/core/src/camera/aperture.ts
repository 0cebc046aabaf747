import { type Float, sinCosTurns } from "@rayfarm/jit";
import { sampleDisk } from "../sampling.js";
import type { StagedCamera } from "./record.js";

type Point = { x: Float; y: Float };

/** Uniform on a regular polygon within the unit circle: one number picks a side's triangle, and is then used again. */
function samplePolygon({ blades, bladeRotation, bladeCosine, bladeSine }: StagedCamera, u: Float, v: Float): Point {
  const side = v.mul(blades).floor();
  const [outward, along] = [u.sqrt(), v.mul(blades).sub(side).mul(2).sub(1)];
  const [x, y] = [outward.mul(bladeCosine), outward.mul(along).mul(bladeSine)];
  const { sin, cos } = sinCosTurns(side.div(blades).add(bladeRotation));
  return { x: x.mul(cos).sub(y.mul(sin)), y: x.mul(sin).add(y.mul(cos)) };
}

/** A point of the thin lens, in the scene's units. */
export function sampleAperture(shape: "disk" | "polygon", camera: StagedCamera, u: Float, v: Float): Point {
  const { x, y } = shape === "disk" ? sampleDisk(u, v) : samplePolygon(camera, u, v);
  return { x: x.mul(camera.lensWidth), y: y.mul(camera.lensRadius) };
}
