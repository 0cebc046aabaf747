import { vec3 } from "@rayfarm/jit";
import { Affine } from "../../geometry/affine.js";
import type { SurfaceNode } from "../surface-node.js";

export const texCoord: SurfaceNode<"tex-coord"> = {
  attributes: ({ fromInstancer }, wants) =>
    fromInstancer
      ? ["object instancer.generated", "object instancer.uv"]
      : wants("generated")
        ? ["vertex generated"]
        : [],
  outputs(inputs, { fromInstancer, useTransform }, { surface, wants }) {
    const { normal, incoming } = surface;
    const other = new Affine([inputs.objectX, inputs.objectY, inputs.objectZ], inputs.objectOffset);
    const own = wants("generated") && !fromInstancer ? surface.generated : vec3(0);
    return {
      generated: fromInstancer ? surface.attribute("object instancer.generated").xyz : own,
      uv: fromInstancer ? surface.attribute("object instancer.uv").xyz : surface.uv,
      normal: surface.objectToWorld.transposed(normal).normalize(),
      object: useTransform ? other.point(surface.position) : surface.objectPosition,
      camera: surface.cameraPosition,
      window: surface.windowPosition,
      reflection: normal.mul(normal.dot(incoming).mul(2)).sub(incoming),
    };
  },
};
