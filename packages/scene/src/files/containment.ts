// Which files are a model's own. Anything else could be a private file that a downloaded model points at.
import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";

/** A folder of a content-addressed store: a few digits that fan out, a digest, or a git-annex key. */
const STORE_FOLDER = /^[a-z\d]{2,3}$|[a-f\d]{16}|^[a-z\d]{32}-|^[A-Z][A-Z\d_]+(-[a-z]\d+)*--/i;

/** The steps down to `path`, unless it lies elsewhere or is hidden: a model saved in a home folder must not reach .ssh. */
function openRoute(folder: string, path: string): string[] | undefined {
  const route = relative(folder, path);
  const steps = route.split(sep);
  return isAbsolute(route) || steps.some((step) => step.startsWith(".")) ? undefined : steps;
}

/**
 * Whether `path` lies in the folder of the file `owner`, with links followed. Where both are links, as git-annex, DVC and
 * Bazel make them, it may lie where the owner's own target does.
 */
export async function belongsTo(owner: string, path: string): Promise<boolean> {
  const [folder, target] = await Promise.all([realpath(dirname(owner)), realpath(path)]);
  if (openRoute(folder, target)) return true;
  return (
    openRoute(dirname(owner), path) !== undefined &&
    shareStore(await realpath(owner).catch(() => resolve(owner)), target, folder)
  );
}

/** The store is found from the owner's target, and never holds `folder`: that would open all above the model. */
function shareStore(ownerTarget: string, target: string, folder: string): boolean {
  for (let store = dirname(ownerTarget), depth = 1; depth <= 4; store = dirname(store), depth++) {
    if (relative(store, folder).split(sep)[0] !== "..") return false;
    const route = openRoute(store, target);
    if (!route) continue;
    const folders = [route, relative(store, ownerTarget).split(sep)].flatMap((steps) => steps.slice(0, -1));
    return depth === 1 || (route.length === depth && folders.every((name) => STORE_FOLDER.test(name)));
  }
  return false;
}
