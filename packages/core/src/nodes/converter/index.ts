import type { NodeDefinitions } from "../node.js";
import { invert } from "./invert.js";

export const converters = { invert } satisfies NodeDefinitions;
