// Runs in a browser as in Node, and loads no schema.
import { createParser } from "eventsource-parser";
import type { EventQuery, FarmEvent, FarmSample, FarmStatus, FarmWorker, User } from "./farm.js";
import type { Asset, FrameBlankness, FrameList, Job, JobPage, JobQuery, JobRequest, PictureQuery } from "./job.js";
import { decodeLive, type LiveBuckets } from "./live-message.js";
import type { LiveQuery, ThumbnailQuery } from "./live.js";
import { hasEnded, type JobAction } from "./states.js";
import {
  apiPath,
  FarmError,
  jsonBody,
  readBytes,
  readJson,
  send,
  type FarmRequest,
  type Transport,
} from "./transport.js";

export type * from "./index.js";
export * from "./states.js";
export { API_ROOT, browserTransport, FarmError, SAME_ORIGIN_HEADER, type Transport } from "./transport.js";
export { VERSION } from "./version.js";

export interface ClientOptions {
  /**
   * Once the farm has answered, calls outlast an outage or a full disk for up to this long; all of them are safe to repeat.
   * The first call always fails at once. Default: 0.
   */
  patienceMs?: number;
  /** Called as an outage begins. */
  onOutage?: (error: FarmError) => void;
  /** Ends every call. */
  signal?: AbortSignal;
}

const RETRY_MS = 500;
const FULL_DISK = 507;

/** Bull Board, behind the same sign-in. */
export const QUEUE_PAGE = "/queue";

const jobPath = (job: string): string => `/jobs/${encodeURIComponent(job)}`;

/** A finished frame, as an attachment. */
export function picturePath(job: string, frame: number, query?: PictureQuery): string {
  return apiPath(`${jobPath(job)}/frames/${frame}/picture`, query);
}

/** What a downloaded frame is called. */
export function pictureFileName(job: Pick<Job, "name" | "frameCount">, frame: number, format = "png"): string {
  const stem = job.name.replace(/(?<=.)\.[a-z\d]+$/i, "").replaceAll("/", "-");
  return `${stem}${job.frameCount > 1 ? `-${String(frame).padStart(4, "0")}` : ""}.${format}`;
}

/**
 * A small PNG of a frame as it stands: its buckets over the coarse preview, and clear where there is neither.
 * Asking for it is what makes the farm render that preview.
 */
export function thumbnailPath(job: string, query?: ThumbnailQuery): string {
  return apiPath(`${jobPath(job)}/thumbnail`, query);
}

/** A job is named by its id or the start of it, and a worker by its id or name. Failures are `FarmError`s. */
export class FarmClient {
  private hasAnswered = false;
  private downSince?: number;

  constructor(
    private readonly transport: Transport,
    private readonly options: ClientOptions = {},
  ) {}

  /** Sets the browser's cookie. */
  signIn(token: string): Promise<void> {
    return this.call("POST", apiPath("/session"), { token });
  }

  signOut(): Promise<void> {
    return this.call("DELETE", apiPath("/session"));
  }

  /** Null for the farm's own token. */
  me(): Promise<{ user: string | null }> {
    return this.call("GET", apiPath("/me"));
  }

  users(): Promise<User[]> {
    return this.call("GET", apiPath("/users"));
  }

  /** The token is shown only now. */
  addUser(name: string): Promise<User & { token: string }> {
    return this.call("POST", apiPath("/users"), { name });
  }

  /** Withdraws the token and ends its sign-ins. The user's jobs stay. */
  removeUser(name: string): Promise<User> {
    return this.call("DELETE", apiPath(`/users/${encodeURIComponent(name)}`));
  }

  status(): Promise<FarmStatus> {
    return this.call("GET", apiPath("/status"));
  }

  /** The last half hour, oldest first. Each `status` event's `load` continues it. */
  history(): Promise<FarmSample[]> {
    return this.call("GET", apiPath("/history"));
  }

  jobs(query?: JobQuery): Promise<JobPage> {
    return this.call("GET", apiPath("/jobs", query));
  }

  job(job: string): Promise<Job> {
    return this.call("GET", apiPath(jobPath(job)));
  }

  /** Its files must be uploaded first. A job that exists is returned, and is retried if it failed or was cancelled. */
  createJob(request: JobRequest): Promise<Job> {
    return this.call("POST", apiPath("/jobs"), request);
  }

  /** Gives a new job like this one but for its samples. It goes on from the sums that the farm still has. */
  moreSamples(job: string, samples: number): Promise<Job> {
    return this.call("POST", apiPath(`${jobPath(job)}/samples`), { samples });
  }

  act(job: string, action: JobAction): Promise<Job> {
    return this.call("POST", apiPath(`${jobPath(job)}/${action}`));
  }

  setPriority(job: string, priority: number): Promise<Job> {
    return this.call("PUT", apiPath(`${jobPath(job)}/priority`), { priority });
  }

  /** Stops the job and frees its disk. Gives the job as it last stood. */
  remove(job: string): Promise<Job> {
    return this.call("DELETE", apiPath(jobPath(job)));
  }

  frames(job: string): Promise<FrameList> {
    return this.call("GET", apiPath(`${jobPath(job)}/frames`));
  }

  /** Whether a finished frame is black or empty. */
  blankness(job: string, frame: number): Promise<FrameBlankness> {
    const path = apiPath(`${jobPath(job)}/frames/${frame}/blankness`);
    return this.request(() => ({ method: "GET", path, silenceMs: 600_000 }), readJson<FrameBlankness>);
  }

  /** A frame's running buckets, and those stored after the cursor with their pixels. Ask again on each job event. */
  async live(job: string, frame: number, query?: LiveQuery): Promise<LiveBuckets> {
    const path = apiPath(`${jobPath(job)}/frames/${frame}/live`, query);
    return decodeLive(await this.request(() => ({ method: "GET", path, silenceMs: 60_000 }), readBytes));
  }

  workers(): Promise<FarmWorker[]> {
    return this.call("GET", apiPath("/workers"));
  }

  /** Each worker of that id or name finishes its bucket and exits. */
  drain(worker: string): Promise<FarmWorker[]> {
    return this.call("POST", apiPath(`/workers/${encodeURIComponent(worker)}/drain`));
  }

  /** The hashes of those that the farm lacks. It refuses here what would be too large to upload. */
  missingAssets(assets: Asset[]): Promise<string[]> {
    return this.call("POST", apiPath("/assets/missing"), assets);
  }

  /** Stores a file. What `expected` says of it is checked. */
  uploadAsset(open: () => FarmRequest["body"], expected?: Asset): Promise<Asset> {
    const path = apiPath("/assets", { hash: expected?.hash });
    const headers = {
      "content-type": "application/octet-stream",
      ...(expected && { "content-length": String(expected.bytes) }),
    };
    return this.request(() => ({ method: "POST", path, headers, body: open(), silenceMs: 120_000 }), readJson<Asset>);
  }

  /** Renders a file that needs no other, such as a GLB dropped on the page. */
  async submitFile(file: Blob & { name: string }, options?: Omit<JobRequest, "entry" | "files">): Promise<Job> {
    const { hash } = await this.uploadAsset(() => file);
    return this.createJob({ ...options, entry: file.name, files: [{ name: file.name, hash }] });
  }

  /** Never ends of itself. After an outage, as far as patience goes, it starts again with a `hello`. */
  async *events(query?: EventQuery): AsyncGenerator<FarmEvent> {
    for (;;) {
      try {
        const events: FarmEvent[] = [];
        const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data) as FarmEvent) });
        const decoder = new TextDecoder();
        for await (const chunk of await this.open({ method: "GET", path: apiPath("/events", query) })) {
          parser.feed(decoder.decode(chunk, { stream: true }));
          yield* events.splice(0);
        }
        throw new FarmError("unreachable", "The coordinator has stopped.");
      } catch (error) {
        await this.outlast(error);
      }
    }
  }

  /** The job as it stands and each time it changes, until it has ended. */
  async *follow(job: string): AsyncGenerator<Job> {
    for await (const event of this.events({ job })) {
      if (event.type !== "jobs") continue;
      if (event.removed.length > 0) throw new FarmError("rejected", `Job ${job} was removed.`, { status: 404 });
      yield event.changed[0];
      if (hasEnded(event.changed[0].state)) return;
    }
  }

  /** Both functions run again after an outage. */
  async request<T>(build: () => FarmRequest, read: (body: AsyncIterable<Uint8Array>) => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await read(await this.open(build()));
      } catch (error) {
        await this.outlast(error);
      }
    }
  }

  private call<T>(method: FarmRequest["method"], path: string, value?: unknown): Promise<T> {
    return this.request(() => ({ method, path, ...jsonBody(value) }), readJson<T>);
  }

  private async open(request: FarmRequest): Promise<AsyncIterable<Uint8Array>> {
    const body = await send(this.transport, { ...request, signal: this.options.signal });
    this.hasAnswered = true;
    this.downSince = undefined;
    return body;
  }

  /** Returns when it is time to try again. */
  private async outlast(error: unknown): Promise<void> {
    const { patienceMs = 0, onOutage } = this.options;
    const mayPass = error instanceof FarmError && (error.kind === "unreachable" || error.status === FULL_DISK);
    if (!mayPass || !this.hasAnswered) throw error;
    if (Date.now() - (this.downSince ?? Date.now()) >= patienceMs) throw error;
    if (this.downSince === undefined) onOutage?.(error);
    this.downSince ??= Date.now();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
