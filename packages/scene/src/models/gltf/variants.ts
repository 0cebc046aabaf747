// KHR_materials_variants.
import { quote, suggest } from "../../text/text.js";
import type { GltfFile } from "./file.js";
import { distinctNames } from "./names.js";

export const variantsOf = (file: GltfFile): string[] =>
  distinctNames(file.json.extensions?.KHR_materials_variants?.variants.map(({ name }, i) => name || `${i}`) ?? []);

/** Gives each primitive the variant's material, where it has one. A file without variants stays as it is. */
export function applyVariant(file: GltfFile, name: string | undefined): void {
  const names = variantsOf(file);
  if (name === undefined || names.length === 0) return;
  const index = names.indexOf(name);
  if (index < 0) throw file.error(`there is no variant ${quote(name)}. ${suggest(name, names)}`);
  for (const primitive of file.json.meshes.flatMap(({ primitives }) => primitives)) {
    const mappings = primitive.extensions?.KHR_materials_variants?.mappings;
    primitive.material = mappings?.find(({ variants }) => variants.includes(index))?.material ?? primitive.material;
  }
}
