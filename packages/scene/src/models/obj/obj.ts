import { posix } from "node:path";
import type { Mesh, PbrMaterial } from "../../frame.js";
import { decodesAsImage } from "../../images/texture.js";
import { Scanner } from "../../text/scanner.js";
import { quote, refuseBinary } from "../../text/text.js";
import { cleanMesh } from "../mesh.js";
import { staticModel, type ModelReader, type ModelRequest } from "../model.js";
import { recenter } from "../origin.js";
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
      const origin = recenter(geometry.positions.items.subarray(0, geometry.positions.length));
      const parts: { shape: Mesh; material: PbrMaterial; materialName?: string }[] = [];
      for (const [written, mesh] of buildMeshes(geometry)) {
        const shape = cleanMesh(mesh, warn);
        const mtl = materials.get(written);
        const materialName = written || undefined;
        const material = mtl ? await convertMtl(mtl, assets) : PLAIN;
        // Scanners write both, and each is the whole colour.
        if (material.color.texture) parts.push({ shape: { ...shape, colors: undefined }, material, materialName });
        else
          parts.push({
            shape,
            material: shape.colors ? { ...material, color: PLAIN_WHITE.color } : material,
            materialName,
          });
      }
      if (parts.length > 0 && parts.every(({ material }) => material.opacity?.alpha.value === 0)) {
        warn('every material has "d 0", which would hide it. That is taken to mean opaque, as some exporters do.');
        for (const part of parts) part.material = { ...part.material, opacity: undefined };
      }
      return staticModel(parts, origin);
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

const looseName = (name: string): string =>
  unquote(name)
    .toLowerCase()
    .replace(/[\s_]+/g, "_");

/** The materials that the faces use. Tells `assets` of the libraries, and of those materials' images. */
async function findMaterials(bytes: Buffer, { name, assets }: ModelRequest): Promise<Map<string, MtlMaterial>> {
  const defined = new Map<string, MtlMaterial>();
  // By the specification, spaces part several names. Exporters write one name with spaces in it.
  const paths = [...statements(bytes, "mtllib")].flatMap((text) => text.split(/(?<=\.mtl"?)\s+/i).map(unquote));
  const libraryNeed = { guard: { model: name, vet: decodesAsMtl }, importance: "optional" } as const;
  const readLibrary = async (...spellings: string[]): Promise<boolean> => {
    const library = await assets.need(name, spellings, libraryNeed);
    if (library === undefined) return false;
    parseMtl(await assets.read(library), library, assets.label(library)).forEach((mtl, key) => defined.set(key, mtl));
    return true;
  };
  const absent = [];
  for (const path of paths)
    if (path !== "" && !(await readLibrary(path, path.replaceAll("\\ ", " ")))) absent.push(path);
  const wanted = statements(bytes, "usemtl");
  // Files that are renamed together still name the old library.
  const namesake = `${posix.parse(name).name}.mtl`;
  const usesNamesake = defined.size === 0 && wanted.size > 0 && (await readLibrary(namesake));
  if (absent.length > 0) {
    const instead = usesNamesake ? `${namesake} is used in its place` : "its materials are plain grey";
    assets.warn(`${assets.label(name)}: ${absent.slice(0, 5).join(", ")} is missing; ${instead}.`);
  }

  const used = new Map<string, MtlMaterial>();
  const unknown = [];
  const loosely = new Map([...defined].map(([key, material]) => [looseName(key), material]));
  for (const materialName of wanted) {
    const material = defined.get(materialName) ?? loosely.get(looseName(materialName));
    if (material) used.set(materialName, material);
    else if (!/^(|\(null\)|None)$/.test(materialName)) unknown.push(quote(materialName));
  }
  // With no usemtl at all, a library's only material is meant for the whole model.
  if (used.size === 0 && unknown.length === 0 && defined.size === 1) used.set("", [...defined.values()][0]);
  if (absent.length === 0 && unknown.length > 0) {
    assets.warn(`${assets.label(name)}: no MTL file defines ${unknown.slice(0, 5).join(", ")}; plain grey is used.`);
  }
  const guard = { model: name, vet: decodesAsImage };
  for (const { library, maps } of used.values()) {
    for (const { path, isOptional } of maps.values()) {
      const found = await assets.need(library, path, { guard, importance: isOptional ? "optional" : undefined });
      if (isOptional && found === undefined)
        assets.warn(`${assets.label(library)}: ${path} is missing, and is left out.`);
    }
  }
  return used;
}
