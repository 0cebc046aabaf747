import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { say } from "../terminal/print.js";

const RESTART_MS = 1000;
const STOP_DEADLINE_MS = 5000;

/** A part of `rayfarm up` in a process of its own. It is started again whenever it crashes. */
export class Child {
  #process!: ChildProcess;
  #restart?: NodeJS.Timeout;
  #stopping = false;

  /** `entry` is a file of the bundle. */
  constructor(name: string, entry: string, args: string[], env: NodeJS.ProcessEnv) {
    const start = (): void => {
      this.#process = fork(new URL(`../dist/${entry}`, import.meta.url), args, {
        env: { ...process.env, ...env },
        stdio: ["ignore", "ignore", "inherit", "ipc"],
        // Out of reach of Ctrl-C, so that the parts can be stopped in order.
        detached: process.platform !== "win32",
      });
      this.#process.once("exit", (status, signal) => {
        if (this.#stopping || status === 0) return;
        say(`${name} ended (${signal ?? `status ${status}`}). Starting it again.`);
        this.#restart = setTimeout(start, RESTART_MS);
      });
    };
    start();
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    clearTimeout(this.#restart);
    if (this.#process.exitCode !== null || this.#process.signalCode !== null) return;
    const deadline = setTimeout(() => this.#process.kill("SIGKILL"), STOP_DEADLINE_MS);
    if (this.#process.connected) this.#process.disconnect();
    await once(this.#process, "exit");
    clearTimeout(deadline);
  }
}
