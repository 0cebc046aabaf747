import type { AttributeName } from "../../shading/object-record.js";
import type { PropertiesOf } from "../node.js";
import type { SurfaceNode } from "../surface-node.js";

const namesOf = ({ uvMap, fromInstancer }: PropertiesOf<"uv-map">): AttributeName[] =>
  fromInstancer ? ["object instancer.uv"] : uvMap === "" ? [] : [`vertex ${uvMap}`];

export const uvMap: SurfaceNode<"uv-map"> = {
  attributes: namesOf,
  outputs: (_, properties, { surface }) => ({
    uv: namesOf(properties).map((name) => surface.attribute(name).xyz)[0] ?? surface.uv,
  }),
};
