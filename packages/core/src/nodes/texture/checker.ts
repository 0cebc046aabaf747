import { oneIf } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";
import { nudged } from "./point.js";

export const checker: NodeDefinition<"tex-checker"> = ({ vector, color1, color2, scale }) => {
  const [x, y, z] = nudged(vector.mul(scale)).components.map((part) => part.floor().toInt());
  const odd = x.xor(y).xor(z).and(1).eq(1);
  return { color: color1.where(odd, color2), fac: oneIf(odd) };
};
