import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const living = new Set<ChildProcess>();
process.on("exit", () => living.forEach((child) => child.kill("SIGKILL")));

/** A real process, with all that it has printed. */
export class Service {
  stdout = "";
  stderr = "";
  /** Its exit status, or the signal that ended it. */
  readonly exited: Promise<number | string>;
  private readonly child: ChildProcess;

  constructor(command: string, args: string[], options: { env?: NodeJS.ProcessEnv; cwd?: string } = {}) {
    this.child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    living.add(this.child);
    this.child.stdout?.setEncoding("utf8").on("data", (text: string) => (this.stdout += text));
    this.child.stderr?.setEncoding("utf8").on("data", (text: string) => (this.stderr += text));
    this.exited = once(this.child, "close").then(([code, signal]) => {
      living.delete(this.child);
      return code ?? signal;
    });
  }

  get pid(): number {
    return this.child.pid!;
  }

  get isRunning(): boolean {
    return living.has(this.child);
  }

  /** Its structured log lines, or those with this message. */
  log(message?: string): Record<string, unknown>[] {
    const lines = this.stderr.split("\n").slice(0, -1);
    const entries = lines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
    return entries.filter(({ msg }) => message === undefined || msg === message);
  }

  /** The ids of the processes that it has started: for a worker, its tracers. */
  children(): number[] {
    const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" }).trim().split("\n");
    const pairs = rows.map((row) => row.trim().split(/\s+/).map(Number));
    return pairs.filter(([, parent]) => parent === this.pid).map(([pid]) => pid);
  }

  /** Tells whether it had any. */
  signalChildren(signal: NodeJS.Signals, children = this.children()): boolean {
    for (const pid of children) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has ended since it was listed.
      }
    }
    return children.length > 0;
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  async kill(signal: NodeJS.Signals = "SIGKILL"): Promise<number | string> {
    this.signal(signal);
    await until(`a process to end on ${signal}`, () => !this.isRunning);
    return this.exited;
  }

  async printed(text: string): Promise<void> {
    await until(`"${text}" from a process`, () => {
      const isThere = this.stdout.includes(text) || this.stderr.includes(text);
      if (!isThere && !this.isRunning) throw new Error(`It ended before "${text}":\n${this.stdout}${this.stderr}`);
      return isThere;
    });
  }
}

/** Looks again and again until `look` finds something. */
export async function until<T>(
  what: string,
  look: () => T | Promise<T>,
  timeoutMs = 50_000,
): Promise<Exclude<T, false | null | undefined>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const found = await look();
    if (found) return found as Exclude<T, false | null | undefined>;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(25);
  }
}

/** Below the range that the system hands out, so that it is still free when a killed service comes back. */
export async function freePort(): Promise<number> {
  const port = randomInt(12_000, 32_000);
  const server = createServer().listen(port, "127.0.0.1");
  if (!(await once(server, "listening").catch(() => false))) return freePort();
  await once(server.close(), "close");
  return port;
}
