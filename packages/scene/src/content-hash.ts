// Hashes of plain data, such as a frame. Whatever a frame gains is covered without a change here.
import { createHash, type Hash, randomUUID } from "node:crypto";
import type { Frame } from "./frame.js";

const origins = new WeakMap<object, unknown[]>();
const digests = new WeakMap<object, string>();

/**
 * Has `value` hashed by what it was made from, which must determine it. That spares decoding an image, and is the only
 * way to hash a function: any other one equals nothing but itself.
 */
export function derivedFrom<Value extends object>(value: Value, ...origin: unknown[]): Value {
  origins.set(value, origin);
  return value;
}

/** The tracer builds what these keys hold once for all that share it, so the sharing is part of the content. */
const SHARED_KEYS = new Set(["parts", "shape", "material"]);

const Tag = { number: 0, string: 1, list: 2, record: 3, end: 4, shared: 5, other: 6 };

class Hasher {
  readonly #hash: Hash = createHash("sha256");
  /** Numbers wait here, since each call of the hash costs as much as hundreds of them. */
  readonly #numbers: number[] = [];
  /** Strings and shared objects, numbered as they are met. */
  readonly #known = new Map<unknown, number>();

  static digestOf(value: unknown): string {
    const hasher = new Hasher();
    hasher.#add(value);
    hasher.#flush();
    return hasher.#hash.digest("hex");
  }

  #add(value: unknown): void {
    if (typeof value === "number") this.#numbers.push(Tag.number, value);
    else if (typeof value === "string") this.#addKnown(Tag.string, value, () => value);
    else if (typeof value === "function" || ArrayBuffer.isView(value)) this.#add(`#${digestOf(value)}`);
    else if (typeof value !== "object" || value === null)
      this.#addKnown(Tag.other, value, () => JSON.stringify([value]));
    else if (Symbol.iterator in value) {
      const items: unknown[] = Array.isArray(value) ? value : [...(value as Iterable<unknown>)];
      this.#numbers.push(Tag.list);
      for (let i = 0; i < items.length; i++) this.#add(items[i]);
      this.#numbers.push(Tag.end);
    } else {
      this.#numbers.push(Tag.record);
      for (const key of Object.keys(value).sort()) {
        const field = (value as Record<string, unknown>)[key];
        if (field === undefined) continue;
        this.#add(key);
        if (SHARED_KEYS.has(key) && typeof field === "object" && field !== null) this.#addShared(field);
        else this.#add(field);
      }
      this.#numbers.push(Tag.end);
      if (this.#numbers.length > 4096) this.#flush();
    }
  }

  #addShared(value: object): void {
    // Parts hold further shared things, which must be numbered within the whole frame.
    const isFirst = this.#addKnown(Tag.shared, value, () => (Array.isArray(value) ? "" : digestOf(value)));
    if (isFirst && Array.isArray(value)) this.#add(value);
  }

  /** Gives whether it is new. */
  #addKnown(tag: number, value: unknown, text: () => string): boolean {
    const known = this.#known.get(value);
    this.#numbers.push(tag, known ?? this.#known.size);
    if (known !== undefined) return false;
    this.#known.set(value, this.#known.size);
    const content = text();
    this.#numbers.push(content.length);
    this.#flush();
    this.#hash.update(content, "utf16le");
    return true;
  }

  #flush(): void {
    this.#hash.update(new Float64Array(this.#numbers));
    this.#numbers.length = 0;
  }
}

/** Once for each object, so a mesh or a file that many frames share is read once. */
function digestOf(value: object): string {
  let digest = digests.get(value);
  if (digest !== undefined) return digest;
  const origin = origins.get(value);
  if (origin !== undefined) digest = Hasher.digestOf(origin);
  else if (typeof value === "function") digest = randomUUID();
  else if (!ArrayBuffer.isView(value)) digest = Hasher.digestOf(value);
  else {
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    digest = createHash("sha256").update(value.constructor.name).update(bytes).digest("hex");
  }
  digests.set(value, digest);
  origins.delete(value);
  return digest;
}

/** Equal only for equal data. Typed arrays, meshes and materials must not change once they have been hashed. */
export const contentHash = (value: unknown): string => Hasher.digestOf(value);

/** Frames with the same hash have the same samples, however many are taken, and whatever is done with them later. */
export function frameHash({ settings, ...rest }: Frame): string {
  return contentHash({ ...rest, settings: { ...settings, samples: undefined, denoise: undefined } });
}
