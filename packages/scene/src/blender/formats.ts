import { extname } from "node:path";

type Importer = [operator: string, options: Record<string, unknown>];

const USD: Importer[] = [["wm.usd_import", {}]];

/** The operators that can read each format, the best first. */
const IMPORTERS: Record<string, Importer[]> = {
  ".fbx": [
    ["wm.fbx_import", { anim_offset: 1 }],
    ["import_scene.fbx", {}],
  ],
  ".abc": [["wm.alembic_import", { as_background_job: false }]],
  ".usd": USD,
  ".usda": USD,
  ".usdc": USD,
  ".usdz": USD,
};

export const importersOf = (path: string): Importer[] | undefined => IMPORTERS[extname(path).toLowerCase()];

/** Blender's numbered backups, such as .blend1, are .blend files too. */
export const needsBlender = (path: string): boolean => /\.blend\d*$/i.test(path) || importersOf(path) !== undefined;
