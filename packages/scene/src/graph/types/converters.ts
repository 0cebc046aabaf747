import { color, float, type NodeType } from "../node-type.js";

/** The converter, colour and vector nodes. */
export const CONVERTERS = {
  invert: {
    about: "From the colour at fac 0 to its negative at 1.",
    inputs: { fac: float(1), color: color(0) },
    outputs: { color: "color" },
  },
} satisfies Record<string, NodeType>;
