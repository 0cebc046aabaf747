import type { NodeType } from "../node-type.js";

/** The procedural textures. */
export const TEXTURES = {} satisfies Record<string, NodeType>;
