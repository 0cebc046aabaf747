import type { Answer, Operation, RequestOf } from "./messages.js";
import { acquire, release } from "./pool.js";
import type { CallOptions, RenderProcess } from "./render-process.js";

const LOADED_SCENE_OPERATIONS: Operation[] = ["load", "reopen"];

let sessionCount = 0;

/** One call of the library, on a render process that it holds from its first request until `close` or an abort. */
export class Session {
  readonly #id = sessionCount++;
  readonly #signal?: AbortSignal;
  readonly #abort = (): void => this.close();
  #child?: RenderProcess;
  #holdsLoadedScene = false;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  async call<Name extends Operation>(
    operation: Name,
    request: RequestOf<Name>,
    options: CallOptions = {},
  ): Promise<Required<Answer<Name>>> {
    this.#signal?.throwIfAborted();
    const child = (this.#child ??= await acquire());
    this.#signal?.throwIfAborted();
    this.#signal?.addEventListener("abort", this.#abort);
    this.#holdsLoadedScene ||= LOADED_SCENE_OPERATIONS.includes(operation);
    return child.call(this.#id, operation, request, options);
  }

  close(): void {
    const child = this.#child;
    if (!child) return;
    this.#child = undefined;
    this.#signal?.removeEventListener("abort", this.#abort);
    const interrupted = child.isCalledBy(this.#id);
    child.close(this.#id, this.#signal?.reason);
    release(child, { interrupted, holdsLoadedScene: this.#holdsLoadedScene });
  }
}

/** A session of one request. */
export async function callOnce<Name extends Operation>(
  operation: Name,
  request: RequestOf<Name>,
  options: CallOptions & { signal?: AbortSignal },
): Promise<Required<Answer<Name>>> {
  const session = new Session(options.signal);
  try {
    return await session.call(operation, request, options);
  } finally {
    session.close();
  }
}
