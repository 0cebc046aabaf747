/** The part of a graph that moves vertices, and what it reads beyond the mesh. */
import type { Material } from "@rayfarm/scene/frame";
import type { GraphMaterial } from "@rayfarm/scene/graph";
import { type GraphProgram, type NodeShape, programOf } from "../nodes/compiler/program.js";
import { typeOf } from "../nodes/compiler/sockets.js";
import { VALUE_NODES } from "../nodes/registry.js";

export interface DisplacementProgram extends GraphProgram {
  /** Equal for programs that share their code. */
  key: string;
  /** If not, the object can move and the result stays. */
  readsPlacing: boolean;
  readsCamera: boolean;
}

export const displaces = (material: Material): material is GraphMaterial =>
  material.type === "nodes" &&
  material.displacement !== undefined &&
  (material.displacementMethod ?? "bump") !== "bump";

function staysWithMesh(node: NodeShape): boolean {
  const { type, inputs, choices, wanted } = node;
  if (type === "displacement") return choices.space === "object" && inputs.normal === "implicit";
  if (type === "vector-displacement") return choices.space !== "world";
  if (type === "tex-coord")
    return wanted.every(
      (output) => /^(generated|uv|normal)$/.test(output) || (output === "object" && choices.useTransform !== true),
    );
  const sockets = typeOf(node).inputs;
  const readsWorld = Object.keys(inputs).some(
    (name) => inputs[name] === "implicit" && /^(position|normal|tangent)$/.test(String(sockets[name].preset)),
  );
  return (
    !readsWorld &&
    (VALUE_NODES[type]?.isPure === true || /^(emission|tex-image|uv-map|vertex-color|attribute)$/.test(type))
  );
}

const seesCamera = ({ type, wanted }: NodeShape): boolean =>
  /^(camera-data|vector-transform|bump|wireframe)$/.test(type) ||
  (type === "tex-coord" && wanted.some((output) => /^(camera|window)$/.test(output)));

const programs = new WeakMap<GraphMaterial, DisplacementProgram>();

/** A value in the place of a surface is compiled as an emission of that colour, which is then the offset. */
export function displacementProgramOf(material: GraphMaterial): DisplacementProgram {
  const known = programs.get(material);
  if (known !== undefined) return known;
  const program = programOf({
    ...material,
    surface: material.displacement,
    volume: undefined,
    displacement: undefined,
  });
  const { nodes, surface } = program.shape;
  // Any other vector is taken to be in the world's space.
  const { color } = surface === undefined ? ({} as NodeShape["inputs"]) : nodes[surface.node].inputs;
  const isMapped = typeof color === "object" && "node" in color && nodes[color.node].type.endsWith("displacement");
  const isOnlyMapped = isMapped && nodes.filter(({ type }) => type.endsWith("displacement")).length === 1;
  const readsPlacing = !(isOnlyMapped && nodes.every(staysWithMesh));
  const result = { ...program, key: JSON.stringify(program.shape), readsPlacing, readsCamera: nodes.some(seesCamera) };
  programs.set(material, result);
  return result;
}
