import { hash } from "node:crypto";
import type { JobSpec, Rect } from "../job.js";
import { nodeTransport } from "../node/transport.js";
import { apiPath, jsonBody, readBytes, readJson, send, type FarmRequest, type Transport } from "../transport.js";
import type {
  BucketTask,
  Failure,
  SetupResult,
  Heartbeat,
  JoinReply,
  JoinRequest,
  HeartbeatReply,
} from "./messages.js";
import type { Task, StartDecision } from "./messages.js";

/** For calls that wait on the coordinator's disk or on its own test render. */
const SLOW_MS = 60_000;

export const sha256 = (bytes: Uint8Array | string): string => hash("sha256", bytes);

/** One worker's side of the API. A status of 410 means that it must join again. No call is retried here. */
export class WorkerClient {
  private readonly transport: Transport;
  private readonly root: string;

  constructor(
    url: string,
    token: string,
    private readonly id: string,
  ) {
    this.transport = nodeTransport(url, token);
    this.root = `/work/${id}`;
  }

  join(request: Omit<JoinRequest, "id">, signal?: AbortSignal): Promise<JoinReply> {
    return this.post("/work", { ...request, id: this.id }, { signal, silenceMs: SLOW_MS });
  }

  heartbeat(beat: Heartbeat, options: Pick<FarmRequest, "signal" | "silenceMs">): Promise<HeartbeatReply> {
    return this.post(`${this.root}/heartbeat`, beat, options);
  }

  leave(signal?: AbortSignal): Promise<void> {
    return this.post(`${this.root}/leave`, undefined, { signal });
  }

  /** Says that it has a task's lock, and asks whether the task is still wanted. */
  async start(task: string, signal?: AbortSignal): Promise<StartDecision> {
    const path = `${this.root}/tasks/${task}/start`;
    return (await this.post<{ decision: StartDecision }>(path, undefined, { signal })).decision;
  }

  fail(task: Task, failure: Failure, signal?: AbortSignal): Promise<void> {
    return this.post(`${this.root}/tasks/${task.id}/failure`, failure, { signal });
  }

  report(task: Task, result: SetupResult, signal?: AbortSignal): Promise<void> {
    return this.post(`${this.root}/jobs/${task.job}/setup`, result, { signal });
  }

  /** Resolves once the pixels are on the coordinator's disk. */
  async upload(task: BucketTask, pixels: Float32Array, ms: number, signal?: AbortSignal): Promise<void> {
    const body = new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength);
    const query = { task: task.id, kind: task.kind, frame: task.frame, ...task.rect, ms, hash: sha256(body) };
    const path = apiPath(`${this.root}/jobs/${task.job}/buckets`, query);
    const headers = { "content-type": "application/octet-stream" };
    await readBytes(await send(this.transport, { method: "PUT", path, headers, body, signal, silenceMs: SLOW_MS }));
  }

  async spec(job: string, signal?: AbortSignal): Promise<JobSpec> {
    return readJson(await this.get(apiPath(`${this.root}/jobs/${job}`), signal));
  }

  asset(hash: string, signal?: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    return this.get(apiPath(`${this.root}/assets/${hash}`), signal);
  }

  /** Traced pixels, for denoising. */
  async noisy(job: string, frame: number, rect: Rect, signal?: AbortSignal): Promise<Float32Array> {
    const body = await this.get(apiPath(`${this.root}/jobs/${job}/noisy`, { frame, ...rect }), signal);
    return new Float32Array((await readBytes(body)).buffer);
  }

  private get(path: string, signal?: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    return send(this.transport, { method: "GET", path, signal, silenceMs: SLOW_MS });
  }

  private async post<T>(path: string, value: unknown, options: Partial<FarmRequest>): Promise<T> {
    return readJson(
      await send(this.transport, { method: "POST", path: apiPath(path), ...jsonBody(value), ...options }),
    );
  }
}
