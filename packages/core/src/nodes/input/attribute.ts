import type { AttributeName } from "../../shading/object-record.js";
import type { PropertiesOf } from "../node.js";
import type { SurfaceNode } from "../surface-node.js";

const nameOf = ({ attributeType, attributeName }: PropertiesOf<"attribute">): AttributeName =>
  `${attributeType === "geometry" && attributeName !== "" ? "vertex" : "object"} ${attributeName}`;

export const attribute: SurfaceNode<"attribute"> = {
  attributes: (properties) => [nameOf(properties)],
  outputs(_, properties, { surface }) {
    const { xyz, w, width } = surface.attribute(nameOf(properties));
    const fac = width.le(2).select(xyz.x, xyz.sum().mul(1 / 3));
    const alpha = properties.attributeType === "geometry" ? width.eq(0).select(1, w) : w;
    return { color: xyz, vector: xyz, fac, alpha };
  },
};
