import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Service } from "../farm/service.js";

export const RAYFARM = fileURLToPath(new URL("../../apps/cli/bin/rayfarm.js", import.meta.url));

type Content = string | Uint8Array | object;

/** A user's empty folder and home, in which to run the command. */
export class CliSandbox {
  readonly #root = mkdtempSync(join(tmpdir(), "rayfarm-sandbox-"));
  readonly folder = join(this.#root, "work");
  readonly env: NodeJS.ProcessEnv;
  readonly #started: Service[] = [];

  constructor(files: Record<string, Content> = {}, env: NodeJS.ProcessEnv = {}) {
    const unrelated = Object.entries(process.env).filter(([name]) => !name.startsWith("RAYFARM_"));
    this.env = {
      ...Object.fromEntries(unrelated),
      RAYFARM_HOME: join(this.#root, "home"),
      RAYFARM_SUMS_CACHE_GIB: "0",
      ...env,
    };
    mkdirSync(this.folder);
    for (const [name, content] of Object.entries(files)) this.write(name, content);
  }

  /** A line is split at its spaces. */
  start(line: string | string[], env?: NodeJS.ProcessEnv): Service {
    const args = typeof line === "string" ? line.split(" ") : line;
    const service = new Service(process.execPath, [RAYFARM, ...args], {
      cwd: this.folder,
      env: { ...this.env, ...env },
    });
    this.#started.push(service);
    return service;
  }

  async attempt(line: string | string[], env?: NodeJS.ProcessEnv) {
    const command = this.start(line, env);
    return { status: await command.exited, stdout: command.stdout, stderr: command.stderr };
  }

  /** The command must succeed. */
  async run(line: string | string[]) {
    const result = await this.attempt(line);
    if (result.status !== 0) throw new Error(`rayfarm ${String(line)} ended with ${result.status}:\n${result.stderr}`);
    return result;
  }

  async json(line: string) {
    return JSON.parse((await this.run(`${line} --json`)).stdout);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  write(name: string, content: Content): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    const isData = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(this.path(name), isData ? content : JSON.stringify(content, undefined, 1));
  }

  read(name: string): Buffer {
    return readFileSync(this.path(name));
  }

  remove(name: string): void {
    rmSync(this.path(name), { recursive: true });
  }

  /** Every file below a folder, hidden ones too. */
  list(folder = "."): string[] {
    try {
      return readdirSync(this.path(folder), { withFileTypes: true })
        .flatMap((entry) =>
          entry.isDirectory() ? this.list(join(folder, entry.name)).map((name) => `${entry.name}/${name}`) : entry.name,
        )
        .sort();
    } catch (error) {
      // A running command's hidden folders come and go.
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
      throw error;
    }
  }

  /** The pictures below a folder, by name, in a form that `toEqual` compares quickly. */
  pictures(folder: string): Record<string, string> {
    const names = this.list(folder).filter((name) => /\.(png|exr)$/.test(name));
    return Object.fromEntries(names.map((name) => [name, this.read(join(folder, name)).toString("base64")]));
  }

  /** Differs once the file has been written again. */
  stamp(name: string): string {
    const { ino, mtimeMs } = statSync(this.path(name));
    return `${ino} ${mtimeMs}`;
  }

  async close(): Promise<void> {
    await Promise.all(this.#started.map((service) => service.kill()));
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 5 });
  }
}
