import { hashPath, stampOf, statOf } from "./cache.js";

/** What an export of a file, or of one frame, has come across. It is cached with that export. */
export interface FindingsRecord {
  /** What is not carried over. */
  warnings: string[];
  /** By path: what needs the file. */
  missing: Record<string, string>;
  /** By path: the files and folders that were read, or looked for in vain. */
  inputs: Record<string, { hash: string | null; stamp: string }>;
}

export class Findings {
  readonly #warnings = new Set<string>();
  readonly #missing = new Map<string, string>();
  readonly #inputs = new Set<string>();

  warn(message: string): void {
    this.#warnings.add(message);
  }

  /** Notes that the export depends on a path, and tells whether it exists. `user` is given if it must. */
  depend(path: string, user?: string): boolean {
    this.#inputs.add(path);
    const exists = statOf(path) !== undefined;
    if (!exists && user !== undefined) this.miss(path, user);
    return exists;
  }

  miss(path: string, user: string): void {
    if (!this.#missing.has(path)) this.#missing.set(path, user);
  }

  async toRecord(states: InputStates): Promise<FindingsRecord> {
    const inputs: FindingsRecord["inputs"] = {};
    for (const path of this.#inputs) inputs[path] = await states.of(path);
    return { warnings: [...this.#warnings], missing: Object.fromEntries(this.#missing), inputs };
  }
}

/** Hashes each input at most once in a run, and not at all if its size and times are as recorded. */
export class InputStates {
  readonly #states = new Map<string, FindingsRecord["inputs"][string]>();

  async of(path: string, recorded?: FindingsRecord["inputs"][string]): Promise<FindingsRecord["inputs"][string]> {
    let state = this.#states.get(path);
    if (!state) {
      const stamp = stampOf(path);
      const isUntouched = recorded?.stamp === stamp && !statOf(path)?.isDirectory();
      state = isUntouched ? recorded : { stamp, hash: await hashPath(path) };
      this.#states.set(path, state);
    }
    return state;
  }

  async areCurrent({ inputs }: FindingsRecord): Promise<boolean> {
    for (const [path, recorded] of Object.entries(inputs)) {
      if ((await this.of(path, recorded)).hash !== recorded.hash) return false;
    }
    return true;
  }
}
