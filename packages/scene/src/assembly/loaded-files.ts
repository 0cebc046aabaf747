import { getOrInsert } from "../cache.js";
import type { Model, ModelOutline } from "../models/model.js";
import { Materials } from "./materials.js";
import type { ResolvedScene } from "./resolve.js";

/** What has been made from a scene's files. Snapshots share it, so that what they have in common is one object. */
export class LoadedFiles {
  readonly materials: Materials;
  readonly models = new Map<ModelOutline, Promise<Model>>();
  #current = new Map<string, unknown>();
  #previous = new Map<string, unknown>();

  constructor({ assets, entry }: ResolvedScene) {
    this.materials = new Materials((file) => assets.image(assets.nameOf(entry, file)));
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
