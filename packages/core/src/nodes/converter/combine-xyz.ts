import { vec3 } from "@rayfarm/jit";
import type { NodeDefinition } from "../node.js";

export const combineXyz: NodeDefinition<"combine-xyz"> = ({ x, y, z }) => ({ vector: vec3(x, y, z) });
