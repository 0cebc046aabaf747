import type { NodeDefinition } from "../node.js";

export const separateRgb: NodeDefinition<"separate-rgb"> = ({ image: { x, y, z } }) => ({ r: x, g: y, b: z });
