import { callShared, pow } from "@rayfarm/jit";
import type { NodeDefinition } from "../node.js";

export const gamma: NodeDefinition<"gamma"> = ({ color, gamma: exponent }) => ({
  color: color.map((channel) => {
    if (exponent.constant === 1) return channel;
    return callShared("gamma", [channel, exponent], (x, y) => [x.gt(0).or(y.eq(0)).select(pow(x, y), x)])[0];
  }),
});
