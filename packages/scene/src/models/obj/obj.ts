import type { Part } from "../../frame.js";
import { decodesAsImage } from "../../images/texture.js";
import { Scanner } from "../../text/scanner.js";
import { quote, refuseBinary } from "../../text/text.js";
import { cleanMesh } from "../mesh.js";
import { staticModel, type ModelReader, type ModelRequest } from "../model.js";
import { PLAIN, PLAIN_WHITE } from "../pbr.js";
import { readGeometry, statementText } from "./geometry.js";
import { convertMtl } from "./material.js";
import { buildMeshes } from "./meshes.js";
import { decodesAsMtl, isWrittenByBlender, parseMtl, unquote, type MtlMaterial } from "./mtl.js";

export const readObj: ModelReader = async (bytes, request) => {
  const { name, assets } = request;
  const label = assets.label(name);
  const warn = (problem: string): void => assets.warn(`${label}: ${problem}`);
  refuseBinary(bytes, label);
  // OBJ states no length, but Blender ends every line.
  if (isWrittenByBlender(bytes) && !/\s/.test(bytes.toString("latin1", bytes.length - 1))) {
    warn("it ends in the middle of a line, so it may be cut short.");
  }
  const materials = request.withMaterials ? await findMaterials(bytes, request) : new Map<string, MtlMaterial>();
  return {
    async load() {
      const geometry = readGeometry(new Scanner(bytes, label));
      if (geometry.hasCurves) warn("free-form surfaces are left out. Export them as polygons.");
      const parts: Part[] = [];
      for (const [materialName, mesh] of buildMeshes(geometry)) {
        const shape = cleanMesh(mesh, warn);
        const mtl = materials.get(materialName);
        const material = mtl ? await convertMtl(mtl, assets) : PLAIN;
        // Scanners write both, and each is the whole colour.
        if (material.color.texture) parts.push({ shape: { ...shape, colors: undefined }, material });
        else parts.push({ shape, material: shape.colors ? { ...material, color: PLAIN_WHITE.color } : material });
      }
      return staticModel(parts);
    },
  };
};

/** The distinct texts of one kind of statement, found without reading the geometry. */
function statements(bytes: Buffer, keyword: string): Set<string> {
  const scanner = new Scanner(bytes, "");
  const start = scanner.offset;
  const texts = new Set<string>();
  for (let at = bytes.indexOf(keyword); at >= 0; at = bytes.indexOf(keyword, scanner.offset)) {
    const before = bytes.toString("latin1", Math.max(start, at - 64), at);
    scanner.offset = at;
    if (scanner.word() === keyword && /(^|[\r\n])[ \t]*$/.test(before)) texts.add(statementText(scanner));
  }
  return texts;
}

/** The materials that the faces use. Tells `assets` of the libraries, and of those materials' images. */
async function findMaterials(bytes: Buffer, { name, assets }: ModelRequest): Promise<Map<string, MtlMaterial>> {
  const defined = new Map<string, MtlMaterial>();
  // By the specification, spaces part several names. Exporters write one name with spaces in it.
  const paths = [...statements(bytes, "mtllib")].flatMap((text) => text.split(/(?<=\.mtl"?)\s+/i).map(unquote));
  let isComplete = true;
  for (const path of paths.filter((path) => path !== "")) {
    const library = await assets.need(name, path, { guard: { model: name, vet: decodesAsMtl } });
    if (library === undefined) isComplete = false;
    else
      parseMtl(await assets.read(library), library, assets.label(library)).forEach((mtl, key) => defined.set(key, mtl));
  }

  const used = new Map<string, MtlMaterial>();
  const unknown = [];
  for (const materialName of statements(bytes, "usemtl")) {
    const material = defined.get(materialName);
    if (material) used.set(materialName, material);
    else if (!/^(|\(null\)|None)$/.test(materialName)) unknown.push(quote(materialName));
  }
  // With no usemtl at all, a library's only material is meant for the whole model.
  if (used.size === 0 && unknown.length === 0 && defined.size === 1) used.set("", [...defined.values()][0]);
  if (isComplete && unknown.length > 0) {
    assets.warn(`${assets.label(name)}: no MTL file defines ${unknown.slice(0, 5).join(", ")}; plain grey is used.`);
  }
  const guard = { model: name, vet: decodesAsImage };
  for (const { library, maps } of used.values()) {
    for (const { path } of maps.values()) await assets.need(library, path, { guard });
  }
  return used;
}
