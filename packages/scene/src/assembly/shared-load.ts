import { AssetCache } from "../files/assets.js";
import type { Files } from "../files/files.js";

/**
 * Lets several pictures of one scene share its reading, parsing, meshes and images, and so a tracer's trees. Give it to
 * `inspectScene` and `openScene` with sources that have the same `files` object; changes to those files go unseen.
 * It keeps only the latest load, so ask for all the views of one variant before the next.
 */
export class SharedLoad {
  #latest?: { files: Files; cache: AssetCache; key: string; value: Promise<unknown> };

  /** @internal It stays out of the declarations, which must not need Node's types. */
  get<Value>(files: Files, options: unknown, load: (cache: AssetCache) => Promise<Value>): Promise<Value> {
    const key = JSON.stringify(options);
    const earlier = this.#latest?.files === files ? this.#latest : undefined;
    const cache = earlier?.cache ?? new AssetCache();
    this.#latest = earlier?.key === key ? earlier : { files, cache, key, value: load(cache) };
    return this.#latest.value as Promise<Value>;
  }
}
