import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const OWN_IMPORT = /(?<=(?:from |import\()")(?:\.|@rayfarm\/)[^"]*/g;

/**
 * Copies the declarations of the module `entry`, and all that they reach in the workspaces, into `folder`.
 * The workspaces are not published, so imports of them become relative.
 */
export function copyDeclarations(entry, folder) {
  const modules = new Set([resolve(entry)]);
  for (const module of modules) {
    const source = module.replace(/\.js$/, ".d.ts");
    const text = readFileSync(source, "utf8").replace(OWN_IMPORT, (specifier) => {
      const isRelative = specifier.startsWith(".");
      const imported = isRelative ? join(dirname(module), specifier) : fileURLToPath(import.meta.resolve(specifier));
      modules.add(imported);
      return isRelative ? specifier : relative(dirname(module), imported).replaceAll(sep, "/");
    });
    const target = join(folder, relative(".", source));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, text);
  }
}
