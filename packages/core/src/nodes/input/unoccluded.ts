/** Bevel and Ambient Occlusion would trace rays of their own. They give what they give on an open, flat surface. */
import { float } from "@rayfarm/jit";
import type { SurfaceNode } from "../surface-node.js";

export const bevel: SurfaceNode<"bevel"> = { outputs: ({ normal }) => ({ normal }) };

export const ambientOcclusion: SurfaceNode<"ambient-occlusion"> = { outputs: ({ color }) => ({ color, ao: float(1) }) };
