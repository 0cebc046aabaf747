// Sorts a drop into scenes, each with the files that it needs. Nothing else is uploaded.
import { isClutter, type DroppedFile } from "./dropped-files.js";
import { mentionFinder } from "./mentions.js";
import { folderOf } from "./paths.js";
import { isZip, unzip } from "./unzip.js";

const MODEL = /\.(glb|gltf|obj|ply|stl)$/i;
const DOCUMENT = /\.(jsonc?|ya?ml)$/i;

/** Downloads often hold the model in a zip within the zip. */
const MOST_ZIP_DEPTH = 2;

export interface DroppedScene {
  entry: DroppedFile;
  /** The entry is among them. */
  files: DroppedFile[];
}

interface Findings {
  scenes: DroppedScene[];
  /** A folder or a zip holds several, which may be one model in many formats. */
  isAmbiguous: boolean;
  /** All that was dropped, and all that the zips hold. */
  paths: string[];
}

const isLoose = ({ path }: DroppedFile): boolean => !path.includes("/");

/** Each zip stands alone. Loose files and folders go together, as a model does with its folder of textures. */
export async function findScenes(dropped: DroppedFile[]): Promise<Findings> {
  const files = dropped.filter((file) => isLoose(file) || !isClutter(file.path));
  const { zips = [], others = [] } = Object.groupBy(files, (file) =>
    isLoose(file) && isZip(file) ? "zips" : "others",
  );
  const groups = [await search(others)];
  for (const zip of zips) {
    const contents = await unzip(zip, `${zip.path}/`);
    const group = await search(contents);
    // A zip with no scene may hold the textures of a loose model.
    if (group.scenes.length === 0 && groups[0].scenes.length > 0) {
      others.push(...contents.map((file) => ({ ...file, path: file.path.slice(zip.path.length + 1) })));
      groups[0] = await search(others);
    }
    groups.push(group);
  }
  return {
    scenes: groups.flatMap(({ scenes }) => scenes),
    isAmbiguous: groups.some(({ isAmbiguous }) => isAmbiguous),
    paths: groups.flatMap(({ paths }) => paths),
  };
}

async function search(files: DroppedFile[], depth = 1): Promise<Findings> {
  const scenes = await scenesAmong(files);
  if (scenes.length === 0 && depth < MOST_ZIP_DEPTH && files.some(isZip)) {
    const unpacked = files.filter((file) => !isZip(file));
    for (const zip of files.filter(isZip)) unpacked.push(...(await unzip(zip, folderOf(zip.path))));
    return search([...new Map(unpacked.map((file) => [file.path, file])).values()], depth + 1);
  }
  const isAmbiguous = scenes.length > 1 && !scenes.every(({ entry }) => isLoose(entry));
  return { scenes, isAmbiguous, paths: files.map(({ path }) => path) };
}

/** A folder may hold other JSON and YAML, such as a download's licence. */
async function isSceneFile({ path, content }: DroppedFile): Promise<boolean> {
  return DOCUMENT.test(path) && /\b(objects|snapshots)["']?\s*:/.test(await content.text());
}

/** The models and scene files that no scene file among them uses. */
async function scenesAmong(files: DroppedFile[]): Promise<DroppedScene[]> {
  const mentionsOf = mentionFinder(files);
  const needs = new Map<DroppedFile, DroppedFile[]>();
  const needsOf = async (file: DroppedFile): Promise<DroppedFile[]> => {
    // What a model says of other models, and a scene of other scenes, is a node's name or a comment.
    const isDocument = DOCUMENT.test(file.path);
    const hasSnapshots = isDocument && /\bsnapshots["']?\s*:/.test(await file.content.text());
    const mayUse = ({ path }: DroppedFile): boolean =>
      DOCUMENT.test(path) ? hasSnapshots : isDocument || !MODEL.test(path);
    return (await mentionsOf(file)).filter(mayUse);
  };

  const scenes: DroppedScene[] = [];
  for (const entry of files) {
    const isDroppedAlone = files.length === 1 && DOCUMENT.test(entry.path);
    if (!MODEL.test(entry.path) && !isDroppedAlone && !(await isSceneFile(entry))) continue;
    const used = new Set([entry]);
    for (const file of used) {
      if (!needs.has(file)) needs.set(file, await needsOf(file));
      for (const need of needs.get(file) ?? []) used.add(need);
    }
    scenes.push({ entry, files: [...used] });
  }
  const parts = new Set(scenes.flatMap(({ files }) => files.slice(1)));
  return scenes.filter(({ entry }) => !parts.has(entry)).sort((a, b) => a.entry.path.localeCompare(b.entry.path));
}
