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
import type { FrameKey, FrameKeyReply, Task, StartReply } from "./messages.js";

/** For calls that wait on the coordinator's disk or on its own test render. */
const SLOW_MS = 60_000;

export const sha256 = (bytes: Uint8Array | string): string => hash("sha256", bytes);

export interface BucketResult {
  pixels: Float32Array;
  /** Without loading, or waiting for the bucket before. */
  ms: number;
  loadMs?: number;
  samples?: number;
  sums?: { key: string; parts: Uint8Array[] };
}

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
  start(task: string, signal?: AbortSignal): Promise<StartReply> {
    return this.post(`${this.root}/tasks/${task}/start`, undefined, { signal });
  }

  identify(job: string, report: FrameKey, signal?: AbortSignal): Promise<FrameKeyReply> {
    return this.post(`${this.root}/jobs/${job}/keys`, report, { signal, silenceMs: SLOW_MS });
  }

  /** Encoded sums for the cells of `rect`, with no more samples than the job wants. */
  async sums(job: string, key: string, rect: Rect, signal?: AbortSignal): Promise<Uint8Array> {
    return readBytes(await this.get(apiPath(`${this.root}/jobs/${job}/sums`, { key, ...rect }), signal));
  }

  fail(task: Task, failure: Failure, signal?: AbortSignal): Promise<void> {
    return this.post(`${this.root}/tasks/${task.id}/failure`, failure, { signal });
  }

  report(task: Task, result: SetupResult, signal?: AbortSignal): Promise<void> {
    return this.post(`${this.root}/jobs/${task.job}/setup`, result, { signal });
  }

  /** Resolves once the pixels are on the coordinator's disk. */
  async upload({ id, job, kind, frame, rect }: BucketTask, result: BucketResult, signal?: AbortSignal): Promise<void> {
    const { pixels, sums, ...figures } = result;
    const bytes = new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength);
    const body = sums ? Buffer.concat([bytes, ...sums.parts]) : bytes;
    const sumsBytes = body.length - pixels.byteLength;
    const query = { task: id, kind, frame, ...rect, ...figures, key: sums?.key, sumsBytes, hash: sha256(body) };
    const path = apiPath(`${this.root}/jobs/${job}/buckets`, query);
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
