// Runs the bundle's CommonJS chunks with V8's code cache, which spares parsing and compiling them at each start.
// `module.enableCompileCache` is not in Node 20, and keeps nothing of a process that is killed, as the library's is.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { cachedDataVersionTag } from "node:v8";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { homePath } from "@rayfarm/scene/home";

/** A killed process has no last chance, so it also saves this long after it first missed. */
const SAVE_DELAY_MS = 100;

/** Older files may be those of other versions, and are dropped. */
const KEPT_MS = 7 * 24 * 3600 * 1000;

const EXTENSION = ".v8cache";
const CHECKSUM_BYTES = 4;

interface Chunk {
  script: Script;
  sourceChecksum: number;
  module: { exports: unknown };
}

type ChunkFunction = (module: Chunk["module"], require: (name: string) => unknown, filename: string) => void;

class CodeCache {
  readonly #folder = homePath("code-cache");
  /** Covers V8's version and flags, and the processor. */
  readonly #tag = cachedDataVersionTag();
  readonly #chunks = new Map<string, Chunk>();
  #hasMissed = false;

  run(path: string): unknown {
    const known = this.#chunks.get(path);
    if (known !== undefined) return known.module.exports;
    const source = readFileSync(path);
    const sourceChecksum = crc32(source);
    const cachedData = this.#read(path, sourceChecksum);
    if (cachedData === undefined) this.#noteMiss();
    const code = `(function (module, require, __filename) {${source.toString()}\n})`;
    const [script, module] = [new Script(code, { filename: path, cachedData }), { exports: {} }];
    this.#chunks.set(path, { script, sourceChecksum, module });
    const require = (name: string): unknown =>
      name.startsWith("./") ? this.run(join(dirname(path), name)) : createRequire(path)(name);
    (script.runInThisContext() as ChunkFunction)(module, require, path);
    return module.exports;
  }

  #fileOf(path: string): string {
    return join(this.#folder, `${basename(path, ".cjs")}-${this.#tag}${EXTENSION}`);
  }

  /** V8 checks neither that its data is whole nor that it is of this source. Another user's file is not run. */
  #read(path: string, sourceChecksum: number): Buffer | undefined {
    try {
      if (process.geteuid && statSync(this.#fileOf(path)).uid !== process.geteuid()) return undefined;
      const file = readFileSync(this.#fileOf(path));
      const data = file.subarray(CHECKSUM_BYTES);
      return file.readUInt32LE() === crc32(data, sourceChecksum) ? data : undefined;
    } catch {
      return undefined;
    }
  }

  #noteMiss(): void {
    if (this.#hasMissed) return;
    this.#hasMissed = true;
    const timer = setInterval(() => this.#save() && clearInterval(timer), SAVE_DELAY_MS).unref();
    process.on("exit", () => this.#save());
  }

  /** Saves all chunks, with the functions that have run by now. Gives false while V8's flags are changed. */
  #save(): boolean {
    if (cachedDataVersionTag() !== this.#tag) return false;
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      for (const [path, { script, sourceChecksum }] of this.#chunks) {
        const [checksum, data] = [Buffer.alloc(CHECKSUM_BYTES), script.createCachedData()];
        checksum.writeUInt32LE(crc32(data, sourceChecksum));
        writeFileSync(this.#fileOf(path), Buffer.concat([checksum, data]), { mode: 0o600 });
      }
      for (const file of readdirSync(this.#folder).map((name) => join(this.#folder, name)))
        if (file.endsWith(EXTENSION) && statSync(file).mtimeMs < Date.now() - KEPT_MS) rmSync(file);
    } catch {
      // A cache that cannot be written only costs time.
    }
    return true;
  }
}

/** Runs the chunk at `path`, and those that it requires from the same folder. */
export function runWithCodeCache(path: string): void {
  if (process.env.NODE_DISABLE_COMPILE_CACHE) createRequire(path)(path);
  else new CodeCache().run(path);
}
