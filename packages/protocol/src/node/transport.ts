import type { IncomingMessage } from "node:http";
import { pipeline } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { FarmError, type Transport } from "../transport.js";

export const DEFAULT_PORT = 7400;
export const DEFAULT_URL = `http://127.0.0.1:${DEFAULT_PORT}`;

/** Event streams speak every two seconds, so this much silence means trouble. */
const SILENCE_MS = 6000;

/** Shorter than the time after which servers and routers commonly drop a connection. */
const IDLE_CONNECTION_MS = 20_000;

/** An answer up to this long is read whole. */
const SHORT_BYTES = 4096;
const NO_CONTENT = 204;

const REASONS: Record<string, string> = {
  ECONNREFUSED: "nothing listens there. Start a farm with `rayfarm up`, or set RAYFARM_URL",
  ENOTFOUND: "there is no such host. Check RAYFARM_URL",
  EPROTO: "it does not speak TLS. Try http://",
  DEPTH_ZERO_SELF_SIGNED_CERT: "its certificate is self-signed. Name that certificate's file in NODE_EXTRA_CA_CERTS",
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: "its certificate's issuer is unknown. Name the issuer's file in NODE_EXTRA_CA_CERTS",
};

/**
 * Over `node:http`; browsers use `fetch`. Processor time on Node 20 for a command's first request, and for the two
 * requests of a 64 KiB bucket: this 12 ms and 0.41 ms, `fetch` 135 ms and 1.4 ms, undici 7's `Pool` 220 ms and 0.47 ms.
 */
export function nodeTransport(url: string, token: string | undefined): Transport {
  const base = parseFarmUrl(url);
  const prefix = base.pathname.replace(/\/+$/, "");
  const root = base.origin + prefix;
  const secret = token?.trim() ?? "";
  if (!/^[\x21-\x7e]*$/.test(secret)) {
    throw new FarmError("unauthorized", "The token holds spaces or characters that no token has. Copy it again.");
  }
  const loading = (base.protocol === "https:" ? import("node:https") : import("node:http")).then((http) => ({
    http,
    agent: new http.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS }),
  }));
  const { protocol, hostname, port } = urlToHttpOptions(base);

  return async ({ method, path, headers, body, silenceMs = SILENCE_MS, signal }) => {
    const explain = (cause: unknown): unknown => {
      if (signal?.aborted) return signal.reason;
      const { code = "", message, path: file } = cause as NodeJS.ErrnoException;
      // A file that cannot be read for an upload is no fault of the network.
      if (file !== undefined) return cause;
      return new FarmError("unreachable", `Cannot reach the farm at ${root}: ${REASONS[code] ?? message}.`, { cause });
    };

    const { http, agent } = await loading;
    signal?.throwIfAborted();
    const request = http.request({
      protocol,
      hostname,
      port,
      path: prefix + path,
      agent,
      method,
      headers: { ...headers, ...(secret && { authorization: `Bearer ${secret}` }) },
      timeout: silenceMs,
    });
    // Node's `signal` option and stream iterators would each cost half as much again as the request itself.
    const abort = (): void => void request.destroy(new Error("aborted"));
    signal?.addEventListener("abort", abort);
    request.on("close", () => signal?.removeEventListener("abort", abort));
    request.on("timeout", () => request.destroy(new Error(`no answer came in ${silenceMs / 1000} s`)));

    return new Promise((resolve, reject) => {
      const fail = (cause: unknown): void => reject(explain(cause));
      request.on("error", fail).on("response", (response) => {
        const status = response.statusCode ?? 0;
        const isShort = status === NO_CONTENT || Number(response.headers["content-length"]) <= SHORT_BYTES;
        if (!isShort) return resolve({ status, body: chunksOf(response, explain) });
        const parts: Buffer[] = [];
        response.on("data", (part: Buffer) => parts.push(part)).on("error", fail);
        response.on("end", () => resolve({ status, body: chunksOf(parts, explain) }));
      });
      if (body === undefined || typeof body === "string" || body instanceof Uint8Array) request.end(body);
      else pipeline(body instanceof Blob ? body.stream() : body, request, (cause) => cause && fail(cause));
    });
  };
}

async function* chunksOf(
  source: IncomingMessage | Buffer[],
  explain: (cause: unknown) => unknown,
): AsyncGenerator<Uint8Array> {
  try {
    yield* source;
  } catch (cause) {
    throw explain(cause);
  }
}

function parseFarmUrl(url: string): URL {
  const text = url.trim();
  const whole = text.includes("://") ? text : `http://${text}`;
  const parsed = URL.canParse(whole) ? new URL(whole) : undefined;
  if (parsed?.protocol === "http:" || parsed?.protocol === "https:") return parsed;
  throw new FarmError("rejected", `The farm's address is ${JSON.stringify(url)}; it should be like ${DEFAULT_URL}.`);
}
