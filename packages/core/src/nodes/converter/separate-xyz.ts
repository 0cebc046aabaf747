import type { NodeDefinition } from "../node.js";

export const separateXyz: NodeDefinition<"separate-xyz"> = ({ vector: { x, y, z } }) => ({ x, y, z });
