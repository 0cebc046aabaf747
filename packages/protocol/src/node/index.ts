// The client for Node. It loads no schema, so that short commands start quickly.
import { FarmClient, picturePath, type ClientOptions, type PictureQuery } from "../client.js";
import { nodeTransport } from "./transport.js";

export * from "../client.js";
export { measure, submitScene, type SubmitOptions } from "./submit.js";
export { readToken, tokenFile, type Role } from "./tokens.js";
export { DEFAULT_PORT, DEFAULT_URL } from "./transport.js";

export interface ConnectOptions extends ClientOptions {
  url: string;
  token: string | undefined;
}

/** Sends nothing yet. Unless told otherwise, calls after the first outlast an outage of an hour. */
export function connect({ url, token, ...options }: ConnectOptions): FarmClient {
  return new FarmClient(nodeTransport(url, token), { patienceMs: 3_600_000, ...options });
}

/**
 * Hands a finished frame's file to `save`. A download that breaks off fails the iteration; if `save` passes that
 * error on, it is called again with the whole file once the farm is back.
 */
export function downloadFrame<T>(
  client: FarmClient,
  picture: { job: string; frame: number } & PictureQuery,
  save: (chunks: AsyncIterable<Uint8Array>) => Promise<T>,
): Promise<T> {
  const { job, frame, ...query } = picture;
  return client.request(() => ({ method: "GET", path: picturePath(job, frame, query), silenceMs: 600_000 }), save);
}
