import type { NodeCase } from "../node-case.js";
import { COLOR_CASES } from "./colors.js";
import { MATH_CASES } from "./math.js";
import { TABLE_CASES } from "./tables.js";
import { TEXTURE_CASES } from "./textures.js";

/** After a change to any of them, run `scripts/node-oracle.ts`. */
export const NODE_CASES: NodeCase[] = [...TEXTURE_CASES, ...MATH_CASES, ...COLOR_CASES, ...TABLE_CASES];
