import type { NodeDefinition } from "../node.js";

export const brightContrast: NodeDefinition<"bright-contrast"> = ({ color, bright, contrast }) => ({
  color: color
    .mul(contrast.add(1))
    .add(bright.sub(contrast.mul(0.5)))
    .max(0),
});
