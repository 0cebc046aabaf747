/** A frame's lights, staged, as a point at the origin sees them. */
import { bool, int, vec3 } from "@rayfarm/jit";
import type { Vector } from "@rayfarm/scene/frame";
import { FrameLoader } from "../frame-loader.js";
import { StagedScene } from "../integrator/scene.js";
import type { Receiver } from "../lights/light.js";
import { Heap } from "../runtime/heap.js";
import { Pool } from "../runtime/pool.js";
import { at, frameOf, type FrameParts, matte, place } from "./frames.js";
import { SPHERE } from "./shapes.js";

const spread = (vector: Vector) => vec3(vector).map((part) => part.spread());
export const receiver = (transmits = false): Receiver => ({
  position: spread([0, 0, 0]),
  normal: spread([0, 0, 1]),
  transmits: bool(transmits),
  depth: int(0),
  time: undefined,
});

/** The only body that stays still, which keeps the tracer's origin at the scene's. Lights are animated. */
const ANCHOR = place(SPHERE, matte(0.5), at([0, 0, 0], 1e-3));

export async function stageLights({ instances = [], ...parts }: FrameParts) {
  const heap = new Heap();
  const frame = frameOf({
    ...parts,
    instances: [ANCHOR, ...instances.map((instance) => ({ ...instance, animated: true }))],
  });
  return { heap, scene: new StagedScene(await new FrameLoader(heap, new Pool(heap.memory, 1)).load(frame, "both")) };
}
