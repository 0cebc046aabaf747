import { VERSION } from "@rayfarm/protocol";
import type { JoinRequest } from "@rayfarm/protocol/worker";
import { PictureThreads } from "../pictures/picture-threads.js";
import { HttpError } from "../http-error.js";
import type { Store } from "../store/store.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/i;

/** Lets in only workers that render what the coordinator itself would. */
export class Admission {
  private readonly note = `proof ${VERSION}`;
  private own?: Promise<string>;

  constructor(private readonly store: Store) {
    // The first worker would otherwise wait for it.
    if (store.database.note(this.note) === undefined) this.prove().catch(() => {});
  }

  async check({ name, proof }: JoinRequest): Promise<void> {
    if (proof === this.store.database.note(this.note) || proof === (await this.prove())) return;
    throw new HttpError(
      403,
      `The test render of worker ${name} differs from the coordinator's, though both say they are Rayfarm ${VERSION}. ` +
        "Install the same build on both. If it is the same, that machine miscalculates.",
    );
  }

  async close(): Promise<void> {
    await this.own?.catch(() => {});
  }

  private prove(): Promise<string> {
    return (this.own ??= this.render().catch((error: unknown) => {
      this.own = undefined;
      throw error;
    }));
  }

  private async render(): Promise<string> {
    const threads = new PictureThreads(this.store.buckets, 1);
    const proof = await threads.run((thread) => thread.prove()).finally(() => threads.close());
    this.store.database.setNote(this.note, proof);
    return proof;
  }
}

/** Comes before any other check, since another version's request may look quite different. */
export function checkVersion(request: unknown): void {
  const version = (request as { version?: unknown } | null | undefined)?.version;
  if (typeof version !== "string" || version === VERSION) return;
  throw new HttpError(
    403,
    `This worker is Rayfarm ${JSON.stringify(version.slice(0, 40))} and the coordinator is Rayfarm "${VERSION}". ` +
      "Pictures depend on the version, so install the same one on both.",
  );
}

/** A Redis on the coordinator's loopback is, for a worker, on the host that it called. */
export function redisForWorker(redis: string, calledHost: string): string {
  const url = new URL(redis);
  if (LOOPBACK.test(url.hostname) && !LOOPBACK.test(calledHost)) url.hostname = calledHost;
  return url.href;
}
