// Where a file is looked for: on this machine's disk, and among files that were sent without having been looked for.
import { posix } from "node:path";
import type { Reference } from "./files.js";

/** Names match whatever their letter case and their way of writing accents, as on macOS. */
export const foldName = (name: string): string => name.normalize().toLowerCase();

/** Exporters write paths of the artist's machine, so a model's files are also looked for beside it. */
export function placesToSearch(
  { from, path, guard }: Reference,
  folderOf: (name: string) => string,
  { isAbsolute, join }: Pick<typeof posix, "isAbsolute" | "join">,
): string[] {
  // On Windows, a mere look at //host/share would call that host.
  const places = guard && path.startsWith("//") ? [] : [isAbsolute(path) ? path : join(folderOf(from), path)];
  if (guard) {
    const [folder, file] = [folderOf(guard.model), posix.basename(path)];
    places.push(join(folder, path), join(folderOf(from), file), join(folder, file));
    places.push(join(folder, "textures", file), join(folder, "..", "textures", file));
  }
  return places;
}
