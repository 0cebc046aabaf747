import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A folder of apps/blender/src, which lies above this module in the repository and in the published package. */
export function pythonFolder(name: "exporter" | "extension"): string {
  for (let folder = fileURLToPath(import.meta.url); folder !== dirname(folder); folder = dirname(folder)) {
    const found = join(folder, "apps/blender/src", name);
    if (existsSync(found)) return found;
  }
  throw new Error(`This copy of Rayfarm lacks apps/blender/src/${name}. Install it again.`);
}
