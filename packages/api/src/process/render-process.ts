import { fork, type ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { RENDER_PROCESS } from "../entries.js";
import { Channel } from "./channel.js";
import type { Answer, ChildMessage, HostMessage, Operation, RequestOf } from "./messages.js";
import { unpackError } from "./packed-error.js";

/** Of the host's Node options, those that say how much memory there is and where packages are. */
const INHERITED_OPTIONS =
  /--max[-_]old[-_]space[-_]size=\d+|--disable-wasm-trap-handler|--use-(?:openssl|system)-ca|--(?:require|experimental-loader) (?:"[^"]*\.pnp\.[^"]*"|\S*\.pnp\.\S*)/g;

const HAS_PROCESS_GROUPS = process.platform !== "win32";

export interface CallOptions {
  blobs?: Uint8Array[];
  onProgress?: (share: number) => void;
}

interface Call extends CallOptions {
  resolve: (answer: { result: unknown; blobs: Uint8Array[] }) => void;
  reject: (reason: unknown) => void;
}

/** The host's handle on a child that loads, traces and encodes. It holds the host open only while a call is under way. */
export class RenderProcess {
  /** As of its last answer. */
  residentBytes = 0;
  readonly #child: ChildProcess;
  readonly #channel: Channel<HostMessage, ChildMessage>;
  /** By session. */
  readonly #calls = new Map<number, Call>();
  #failure?: Error;

  constructor() {
    const { NODE_OPTIONS = "", WATCH_REPORT_DEPENDENCIES: _, ...env } = process.env;
    const inherited = [NODE_OPTIONS, ...process.execArgv].join(" ").match(INHERITED_OPTIONS) ?? [];
    const child = (this.#child = fork(RENDER_PROCESS, {
      execArgv: [],
      env: { ...env, NODE_OPTIONS: inherited.join(" ") },
      serialization: "advanced",
      // The child ends itself when its standard input closes, which it does however the host ends.
      stdio: ["pipe", "ignore", "pipe", "ipc"],
      // Ctrl-C is the host's to handle, and one signal to the group ends Blender too.
      detached: HAS_PROCESS_GROUPS,
    }));
    this.#channel = new Channel(child, (message, blobs) => this.#receive(message, blobs));

    let lastWords = "";
    child.stderr?.on("data", (text: Buffer) => (lastWords = (lastWords + text.toString()).slice(-2000)));
    child.on("error", (cause) => this.#fail(new Error(`The render process cannot start: ${cause.message}`, { cause })));
    child.on("exit", (status, signal) => {
      const how = signal === "SIGKILL" ? "was killed, perhaps for lack of memory" : `ended with ${signal ?? status}`;
      this.#fail(new Error(`The render process ${how}.\n${lastWords}`.trim()));
    });
    for (const pipe of [child.stdin, child.stderr]) (pipe as Socket | null)?.unref();
    this.#holdHost();
  }

  get hasEnded(): boolean {
    return this.#failure !== undefined;
  }

  isCalledBy(session: number): boolean {
    return this.#calls.has(session);
  }

  call<Name extends Operation>(
    session: number,
    operation: Name,
    request: RequestOf<Name>,
    options: CallOptions,
  ): Promise<Required<Answer<Name>>> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      this.#calls.set(session, { ...options, resolve: resolve as Call["resolve"], reject });
      this.#holdHost();
      this.#channel.send({ session, operation, request }, options.blobs).catch(reject);
    });
  }

  /** Stops the session's work and frees what it holds. A call under way rejects with `reason`. */
  close(session: number, reason?: unknown): void {
    this.#take(session)?.reject(reason);
    if (!this.hasEnded) void this.#channel.send({ session, close: true });
  }

  kill(): void {
    const { pid } = this.#child;
    if (this.hasEnded || pid === undefined) return;
    this.#fail(new Error("The render process was ended."));
    try {
      process.kill(HAS_PROCESS_GROUPS ? -pid : pid, "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  }

  #receive(message: ChildMessage, blobs: Uint8Array[]): void {
    if ("progress" in message) {
      const call = this.#calls.get(message.session);
      try {
        call?.onProgress?.(message.progress);
      } catch (error) {
        call?.reject(error);
      }
      return;
    }
    this.residentBytes = message.residentBytes;
    const call = this.#take(message.session);
    if ("error" in message) call?.reject(unpackError(message.error));
    else call?.resolve({ result: message.result, blobs });
  }

  #take(session: number): Call | undefined {
    const call = this.#calls.get(session);
    this.#calls.delete(session);
    this.#holdHost();
    return call;
  }

  #holdHost(): void {
    for (const handle of [this.#child, this.#child.channel]) handle?.[this.#calls.size > 0 ? "ref" : "unref"]();
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const session of this.#calls.keys()) this.#take(session)?.reject(this.#failure);
  }
}
