export interface FarmRequest {
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** From the coordinator's root, with the query. */
  path: string;
  headers?: Record<string, string>;
  /** A browser sends a `Blob`, and Node a stream. */
  body?: string | Uint8Array | Blob | AsyncIterable<Uint8Array>;
  /** How long the coordinator may stay silent. */
  silenceMs?: number;
  signal?: AbortSignal;
}

export interface FarmResponse {
  status: number;
  body: AsyncIterable<Uint8Array>;
}

/** Carries one request. Both it and the body fail with an `unreachable` `FarmError`, or with the signal's reason. */
export type Transport = (request: FarmRequest) => Promise<FarmResponse>;

/** `rejected` is the caller's mistake; `broken` is the coordinator's trouble, such as a full disk. */
export type FarmErrorKind = "unreachable" | "unauthorized" | "rejected" | "broken";

/** The message is for the user. */
export class FarmError extends Error {
  override readonly name = "FarmError";
  readonly status?: number;

  constructor(
    readonly kind: FarmErrorKind,
    message: string,
    options?: ErrorOptions & { status?: number },
  ) {
    super(message, options);
    this.status = options?.status;
  }
}

/** A request that rests on the sign-in cookie must carry this header, which no other site can add. */
export const SAME_ORIGIN_HEADER = "x-rayfarm";

export const API_ROOT = "/api/v1";

export function apiPath(path: string, query: Record<string, string | number | boolean | undefined> = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(given.map(([key, value]): [string, string] => [key, String(value)])).toString();
  return `${API_ROOT}${path}${search && "?"}${search}`;
}

export function jsonBody(value: unknown): Pick<FarmRequest, "headers" | "body"> {
  return value === undefined ? {} : { headers: { "content-type": "application/json" }, body: JSON.stringify(value) };
}

export async function readBytes(body: AsyncIterable<Uint8Array>): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of body) chunks.push(chunk);
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  chunks.reduce((offset, chunk) => (bytes.set(chunk, offset), offset + chunk.length), 0);
  return bytes;
}

const UTF8 = new TextDecoder();

export async function readJson<T>(body: AsyncIterable<Uint8Array>): Promise<T> {
  const text = UTF8.decode(await readBytes(body));
  try {
    return (text === "" ? undefined : JSON.parse(text)) as T;
  } catch (cause) {
    throw new FarmError("unreachable", "What answers at the farm's address is not a Rayfarm coordinator.", { cause });
  }
}

/** Sends a request and gives the body of a good answer. */
export async function send(transport: Transport, request: FarmRequest): Promise<AsyncIterable<Uint8Array>> {
  const { status, body } = await transport(request);
  if (status >= 200 && status < 300) return body;
  const answer = await readJson<{ error?: unknown } | undefined>(body).catch(() => undefined);
  if (typeof answer?.error !== "string") {
    const message = `The farm's address answers with HTTP status ${status}, and not as a Rayfarm coordinator does.`;
    throw new FarmError("unreachable", message, { status });
  }
  throw new FarmError(kindOf(status), answer.error, { status });
}

function kindOf(status: number): FarmErrorKind {
  if (status === 401 || status === 403) return "unauthorized";
  if (status === 503 || status === 408) return "unreachable";
  return status < 500 ? "rejected" : "broken";
}

/** For a page that the coordinator serves, signed in by its cookie. */
export const browserTransport: Transport = async ({ method, path, headers, body, signal }) => {
  const fail = (cause: unknown): never => {
    signal?.throwIfAborted();
    throw new FarmError("unreachable", "The coordinator does not answer.", { cause });
  };
  const init = { method, headers: { ...headers, [SAME_ORIGIN_HEADER]: "1" }, body: body as Blob, signal };
  // Firefox would have a second window's event stream wait for the cache entry of the first, which never ends.
  const uncached = { ...init, cache: "no-store" as const };
  const response = await fetch(path, uncached).catch(fail);
  // Safari cannot iterate over a stream.
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const reader = response.body?.getReader();
    if (!reader) return;
    try {
      for (let read = await reader.read().catch(fail); !read.done; read = await reader.read().catch(fail)) {
        yield read.value;
      }
    } finally {
      await reader.cancel().catch(() => {});
    }
  }
  return { status: response.status, body: chunks() };
};
