import { float } from "@rayfarm/jit";
import type { ShaderNode } from "../shader-node.js";

export const holdout: ShaderNode<"holdout"> = { holdout: () => float(1) };
