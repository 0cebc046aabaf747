/** The names that Cryptomatte goes by, and their ids. */
import type { Instance, Part } from "@rayfarm/scene/frame";
import murmurhash from "murmurhash";

const EXPONENT = 0xff << 23;

/** The bits of a name's id: MurmurHash3 of its UTF-8, with an exponent that makes it an ordinary float. */
export function matteIdOf(name: string): number {
  const hash = murmurhash.v3(new TextEncoder().encode(name), 0);
  const exponent = hash & EXPONENT;
  return (exponent === 0 || exponent === EXPONENT ? hash ^ (1 << 23) : hash) >>> 0;
}

/** What has no name, such as an automatic ground, is in no matte. */
export function matteNamesOf(
  { name, asset = name }: Pick<Instance, "name" | "asset">,
  { materialName = "default" }: Pick<Part, "materialName">,
): Record<"object" | "material" | "asset", string | undefined> {
  return { object: name, asset, material: name === undefined ? undefined : materialName };
}
