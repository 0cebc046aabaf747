import type { NodeDefinitions } from "../node.js";

export const textures = {} satisfies NodeDefinitions;
