import { getOrInsert } from "../../cache.js";
import type { Mesh, Part } from "../../frame.js";
import { decodesAsImage } from "../../images/texture.js";
import { Scanner } from "../../text/scanner.js";
import { List } from "../list.js";
import { cleanMesh, countingIndices, gather } from "../mesh.js";
import { staticModel, type ModelReader } from "../model.js";
import { imageTexture, PLAIN, PLAIN_WHITE } from "../pbr.js";
import { readElements } from "./elements.js";
import { readHeader } from "./header.js";
import { buildMesh, USED_PROPERTIES } from "./mesh.js";

export const readPly: ModelReader = async (bytes, { name, assets, withMaterials }) => {
  const label = assets.label(name);
  const scanner = new Scanner(bytes, label);
  const header = readHeader(scanner);

  const warn = (problem: string): void => assets.warn(`${label}: ${problem}`);

  // MeshLab and photogrammetry programs name the textures in comments.
  const paths = header.comments.flatMap((comment) => /^TextureFile:?\s+"?(.+?)"?$/i.exec(comment)?.[1] ?? []);
  const hasUvs = header.elements.some(({ properties }) =>
    properties.some((p) => p.name === "s" || p.name === "texcoord"),
  );
  const guard = { model: name, vet: decodesAsImage };
  const textureNames: (string | undefined)[] = [];
  for (const path of withMaterials && hasUvs ? paths : []) textureNames.push(await assets.need(name, path, { guard }));

  return {
    isZUp: header.comments.some((comment) => comment.includes("Blender")),
    async load() {
      const columns = readElements(scanner, header, (property) => USED_PROPERTIES.test(property), warn);
      const { mesh, origin, textureNumbers } = buildMesh(columns, label);
      const whole = cleanMesh(mesh, warn);
      const shapes =
        textureNumbers && textureNames.length > 0
          ? splitMesh(whole, (vertex) => (textureNames[textureNumbers[vertex]] ? textureNumbers[vertex] : -1))
          : new Map([[0, whole]]);
      const parts: Part[] = [];
      for (const [number, shape] of shapes) {
        const textureName = textureNames[number];
        if (textureName === undefined) {
          parts.push({ shape, material: shape.colors ? PLAIN_WHITE : PLAIN });
        } else {
          const color = { ...PLAIN_WHITE.color, texture: imageTexture(await assets.image(textureName), true) };
          parts.push({ shape: { ...shape, colors: undefined }, material: { ...PLAIN, color } });
        }
      }
      return staticModel(parts, origin);
    },
  };
};

/** One mesh for each key of a triangle's first vertex. */
function splitMesh(mesh: Mesh, keyOf: (vertex: number) => number): Map<number, Mesh> {
  const { indices, positions, normals, uv0, colors } = mesh;
  const groups = new Map<number, List<Uint32Array>>();
  for (let i = 0; i < indices.length; i += 3) {
    const group = getOrInsert(groups, keyOf(indices[i]), () => new List(Uint32Array));
    for (let corner = i; corner < i + 3; corner++) group.push(indices[corner]);
  }
  const meshOf = (vertices: Uint32Array): Mesh => ({
    type: "mesh",
    indices: countingIndices(vertices.length),
    positions: gather(positions, 3, vertices),
    normals: normals && gather(normals, 3, vertices),
    uv0: uv0 && gather(uv0, 2, vertices),
    colors: colors && gather(colors, 4, vertices),
  });
  return new Map([...groups].map(([key, group]) => [key, groups.size === 1 ? mesh : meshOf(group.toArray())]));
}
