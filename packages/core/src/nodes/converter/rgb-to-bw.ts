import { luminance } from "../../color.js";
import type { NodeDefinition } from "../node.js";

export const rgbToBw: NodeDefinition<"rgb-to-bw"> = ({ color }) => ({ val: luminance(color) });
