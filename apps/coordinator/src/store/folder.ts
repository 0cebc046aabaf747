import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { FarmError } from "@rayfarm/protocol/client";

const FORMAT = "2";

/** Format 2 only adds to it: tables, and an EXR that takes the place of each finished frame's buckets in its own time. */
const FORMAT_OF_0_1_0 = "1";

/** Where things lie in the data folder. Every name in it is a number or a hash: none comes from a user. */
export class DataFolder {
  readonly root: string;
  readonly database: string;
  readonly assets: string;
  readonly jobs: string;
  readonly sums: string;
  private isOld = false;
  private readonly scratch: string;

  constructor(root: string) {
    this.root = resolve(root);
    this.database = join(this.root, "farm.db");
    this.assets = join(this.root, "assets");
    this.jobs = join(this.root, "jobs");
    this.sums = join(this.root, "sums");
    this.scratch = join(this.root, "scratch");
  }

  async prepare(): Promise<void> {
    const marker = join(this.root, "format");
    const format = (await readFile(marker, "utf8").catch(() => "")).trim();
    if (format === "") await this.adopt(marker);
    else if (format === FORMAT_OF_0_1_0) this.isOld = true;
    else if (format !== FORMAT) {
      throw new FarmError(
        "rejected",
        `${this.root} has data format ${JSON.stringify(format.slice(0, 20))}, and this version of Rayfarm reads ` +
          `format ${FORMAT}. Run the version that wrote it, or choose another folder with --data.`,
      );
    }
    for (const path of [this.assets, this.jobs, this.scratch]) await mkdir(path, { recursive: true, mode: 0o700 });
  }

  /** Call it once the folder is this coordinator's alone. 0.1.0 refuses the folder from then on. */
  async upgrade(): Promise<void> {
    if (this.isOld) await this.write(join(this.root, "format"), `${FORMAT}\n`);
  }

  /** The coordinator deletes what it does not know in its own folders, so those must not be someone else's. */
  private async adopt(marker: string): Promise<void> {
    const taken = [this.assets, this.jobs, this.sums, this.scratch].find((path) => existsSync(path));
    if (taken !== undefined) {
      const fix = "Give --data a new or empty folder.";
      throw new FarmError("rejected", `${this.root} is not a Rayfarm data folder, and ${taken} is in the way. ${fix}`);
    }
    await mkdir(this.root, { recursive: true, mode: 0o700 });
    await writeFile(marker, `${FORMAT}\n`, { flush: true });
  }

  job(serial: number): string {
    return join(this.jobs, String(serial));
  }

  /** A frame's buckets end to end, as 32-bit floats. The database says where each one starts. */
  pixels(serial: number, frame: number): string {
    return join(this.job(serial), `${frame}.pixels`);
  }

  /** A finished frame, once it is compacted. */
  exr(serial: number, frame: number): string {
    return join(this.job(serial), `${frame}.exr`);
  }

  /** A new name for a file that a restart may throw away. */
  scratchFile(): string {
    return join(this.scratch, randomUUID());
  }

  async clearScratch(): Promise<void> {
    await rm(this.scratch, { recursive: true, force: true });
    await mkdir(this.scratch, { mode: 0o700 });
  }

  /** The file appears whole and durable, or not at all. `name` may depend on what was written. */
  async write(name: string | (() => string), content: string | AsyncIterable<Uint8Array>): Promise<void> {
    const draft = this.scratchFile();
    const file = await open(draft, "wx", 0o600);
    try {
      for await (const chunk of typeof content === "string" ? [content] : content) await file.appendFile(chunk);
      await file.datasync();
      await file.close();
      const path = typeof name === "string" ? name : name();
      await rename(draft, path);
      await syncFolder(dirname(path));
    } finally {
      await file.close();
      await rm(draft, { force: true });
    }
  }
}

/** Makes the names in a folder outlast a power cut. Windows has no such call, and needs none. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}
