import { decodesAsImage } from "../../images/texture.js";
import { Scanner } from "../../text/scanner.js";
import { cleanMesh } from "../mesh.js";
import { staticModel, type ModelReader } from "../model.js";
import { imageTexture, PLAIN, PLAIN_WHITE } from "../pbr.js";
import { readElements } from "./elements.js";
import { readHeader } from "./header.js";
import { buildMesh, USED_PROPERTIES } from "./mesh.js";

export const readPly: ModelReader = async (bytes, { name, assets, withMaterials }) => {
  const label = assets.label(name);
  const scanner = new Scanner(bytes, label);
  const header = readHeader(scanner);

  // MeshLab and photogrammetry programs name the texture in a comment.
  const [path, ...others] = header.comments.flatMap((comment) => /^TextureFile\s+(.+)/i.exec(comment)?.[1] ?? []);
  if (others.length > 0) assets.warn(`${label}: only the first of its textures is used.`);
  const guard = { model: name, vet: decodesAsImage };
  const textureName = withMaterials && path !== undefined ? await assets.need(name, path, { guard }) : undefined;

  return {
    isZUp: header.comments.some((comment) => comment.includes("Blender")),
    async load() {
      const columns = readElements(scanner, header, (property) => USED_PROPERTIES.test(property));
      const shape = cleanMesh(buildMesh(columns, label), (problem) => assets.warn(`${label}: ${problem}`));
      if (textureName === undefined) return staticModel([{ shape, material: shape.colors ? PLAIN_WHITE : PLAIN }]);
      const texture = imageTexture(await assets.image(textureName), true);
      const material = { ...PLAIN, color: { ...PLAIN_WHITE.color, texture } };
      return staticModel([{ shape: { ...shape, colors: undefined }, material }]);
    },
  };
};
