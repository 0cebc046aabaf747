import { getOrInsert } from "../cache.js";
import type { Assets } from "../files/assets.js";
import { IDENTITY } from "../math/index.js";
import { Materials } from "./materials.js";

/** What has been made from a scene's files. Snapshots and views share it, so what they have in common is one object. */
export class LoadedFiles {
  readonly materials: Materials;
  #current = new Map<string, unknown>();
  #previous = new Map<string, unknown>();

  constructor({ assets, entry }: { assets: Assets; entry: string }) {
    this.materials = new Materials(
      (file) => assets.image(assets.nameOf(entry, file)),
      ({ file, grid, fit }) =>
        this.recent(["voxels", file, grid, fit], async () => {
          const name = assets.nameOf(entry, file);
          const [{ brickGrid }, { readGrid }] = await Promise.all([
            import("../voxels/bricks.js"),
            import("../voxels/file.js"),
          ]);
          const label = assets.label(name);
          if (assets.isMissing(name)) return brickGrid({ channels: 1, toObject: IDENTITY, leaves: [] }, fit, label);
          return brickGrid(readGrid(await assets.read(name), grid, label), fit, label);
        }),
    );
  }

  /** Kept for as long as one snapshot after another asks for it. */
  recent<Value>(key: unknown[], make: () => Value): Value {
    const text = JSON.stringify(key);
    return getOrInsert(this.#current, text, () => this.#previous.get(text) ?? make()) as Value;
  }

  nextSnapshot(): void {
    [this.#previous, this.#current] = [this.#current, new Map()];
  }
}
