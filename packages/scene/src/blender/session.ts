/** A running Blender, which answers one request at a time. The other end is rayfarm_exporter/server.py. */
import { execFile, spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { SceneError } from "../error.js";
import type { Blob } from "./dump.js";
import { GET_BLENDER, OLDEST_BLENDER } from "./locate.js";
import { pythonFolder } from "./python.js";

/** Reads the arrays that a dump names. */
export interface Blobs {
  bytes(blob: Blob): Buffer;
}

export const floatsOf = (blobs: Blobs, blob: Blob): Float32Array => new Float32Array(...wordsOf(blobs.bytes(blob)));
export const integersOf = (blobs: Blobs, blob: Blob): Int32Array => new Int32Array(...wordsOf(blobs.bytes(blob)));

function wordsOf(bytes: Buffer): [ArrayBuffer, number, number] {
  const { buffer, byteOffset, length } = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  return [buffer as ArrayBuffer, byteOffset, length / 4];
}

export const isOlder = (a: readonly number[], b: readonly number[]): boolean => (a[0] - b[0] || a[1] - b[1]) < 0;

const LINES_KEPT = 6;

export interface SessionOptions {
  program: string;
  /** An empty folder. */
  scratch: string;
  /** The file that messages are about. */
  label: string;
  scripts: boolean;
  signal?: AbortSignal;
}

export class BlenderSession implements Blobs {
  version: readonly number[] = [];
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: AsyncIterator<string>;
  readonly #ended: Promise<string>;
  #lastLines: string[] = [];

  static async start(options: SessionOptions): Promise<BlenderSession> {
    const session = new BlenderSession(options);
    try {
      ({ version: session.version } = await session.#reply<{ version: number[] }>("starting"));
    } catch (error) {
      await session.close();
      options.signal?.throwIfAborted();
      // An old Blender fails on the exporter's very syntax.
      await refuseByVersion(options.program);
      throw error;
    }
    if (!isOlder(session.version, OLDEST_BLENDER)) return session;
    await session.close();
    throw tooOld(options.program, session.version.join("."));
  }

  private constructor(readonly options: SessionOptions) {
    const { program, scratch, scripts, signal } = options;
    const flags = ["--background", "--factory-startup", scripts ? "--enable-autoexec" : "--disable-autoexec"];
    const script = ["--python-exit-code", "1", "--python", join(pythonFolder("exporter"), "main.py"), "--", scratch];
    // Blender's own temporary files, its crash log among them, then go with the scratch folder.
    const env = { ...process.env, TMPDIR: scratch, TEMP: scratch };
    const child = (this.#child = spawn(program, [...flags, ...script], { env, signal, windowsHide: true }));
    this.#ended = new Promise((resolve) => {
      child.on("error", ({ message }) => resolve(message));
      child.on("close", (code, name) => resolve(name ?? `exit code ${code}`));
    });
    // A write to a Blender that has crashed is reported by the missing reply.
    child.stdin.on("error", () => {});
    createInterface(child.stderr).on("line", (line) => this.#note(line));
    this.#lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  }

  /** `activity` ends the sentence "Blender crashed while ...". */
  ask<Reply>(request: { do: string } & Record<string, unknown>, activity: string): Promise<Reply> {
    this.#child.stdin.write(`${JSON.stringify(request)}\n`);
    return this.#reply(activity);
  }

  pathOf(blob: Blob): string {
    return join(this.options.scratch, blob);
  }

  bytes(blob: Blob): Buffer {
    return readFileSync(this.pathOf(blob));
  }

  forget(blob: Blob): void {
    rmSync(this.pathOf(blob), { force: true });
  }

  async close(): Promise<void> {
    // Closing its input ends a Blender that a wrapper script has started, which the signal would not reach.
    this.#child.stdin.end();
    this.#child.kill();
    this.#child.stdout.resume();
    await this.#ended;
  }

  #note(line: string): void {
    if (line.trim() !== "") this.#lastLines = [...this.#lastLines, line.trim().slice(0, 300)].slice(-LINES_KEPT);
  }

  async #reply<Reply>(activity: string): Promise<Reply> {
    const { label, program, signal } = this.options;
    for (let line = await this.#lines.next(); !line.done; line = await this.#lines.next()) {
      const name = /^@rayfarm (reply-\d+\.json)\s*$/.exec(line.value)?.[1];
      if (name === undefined) {
        this.#note(line.value);
        continue;
      }
      const reply = JSON.parse(this.bytes(name).toString()) as Reply & { exception?: string };
      this.forget(name);
      if (reply.exception === undefined) return reply;
      throw new SceneError(
        `${label}: the exporter failed in Blender ${this.version.join(".")} while ${activity}. ` +
          `Try another version of Blender through RAYFARM_BLENDER, and report this:\n${reply.exception.trim()}`,
      );
    }
    const ending = await this.#ended;
    signal?.throwIfAborted();
    const cure =
      ending === "SIGKILL"
        ? "It may have run out of memory: close other programs, or simplify the scene."
        : "Check that this Blender opens and renders the file, or set RAYFARM_BLENDER to another version.";
    const lastWords = this.#lastLines.map((line) => `\n  ${line}`).join("");
    throw new SceneError(
      `${label}: Blender (${program}) crashed while ${activity} (${ending}). ${cure}${lastWords && ` It last said:${lastWords}`}`,
    );
  }
}

const tooOld = (program: string, version: string): SceneError =>
  new SceneError(`${program} is Blender ${version}, which is too old. ${GET_BLENDER}`);

async function refuseByVersion(program: string): Promise<void> {
  const answer = await promisify(execFile)(program, ["--version"], { timeout: 30_000 }).catch(() => undefined);
  if (!answer) return;
  const version = /^Blender (\d+\.\d+(?:\.\d+)?)/m.exec(answer.stdout)?.[1];
  if (version === undefined) throw new SceneError(`${program} does not answer as Blender does. ${GET_BLENDER}`);
  if (isOlder(version.split(".").map(Number), OLDEST_BLENDER)) throw tooOld(program, version);
}
