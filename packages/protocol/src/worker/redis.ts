import { isIP } from "node:net";
import { FarmError } from "../transport.js";

/** Longer than a worker ever blocks on the queue. */
const SILENT_SOCKET_MS = 12_000;

interface RedisOptions {
  retryStrategy: () => number;
  connectTimeout: number;
  socketTimeout: number;
  tls?: { servername: string };
}

/** The ioredis options of coordinator and workers alike. */
export function redisOptions(url: string): RedisOptions {
  const { protocol, hostname } = new URL(url);
  // Hosted services route by SNI, which ioredis leaves out. RFC 6066 allows no address there.
  const isNamed = protocol === "rediss:" && !hostname.startsWith("[") && !isIP(hostname);
  return {
    // Its own back-off would leave a farm idle for many seconds.
    retryStrategy: () => 200 + 300 * Math.random(),
    connectTimeout: 5000,
    socketTimeout: SILENT_SOCKET_MS,
    ...(isNamed && { tls: { servername: hostname.replace(/\.$/, "") } }),
  };
}

/** The message leaves the address out, since it may hold a password. */
export function checkRedisUrl(option: string, url: string): void {
  if (/^rediss?:\/\//.test(url) && URL.canParse(url)) return;
  throw new FarmError("rejected", `${option} should be like redis://:PASSWORD@HOST:6379, or rediss:// for TLS.`);
}

/** Says in plain words why Redis cannot be used. It names the host alone, never the password. */
export function redisProblem(url: string, { message }: Error): string {
  const reason = message.includes("OOM") ? "it is out of memory" : message.slice(0, 200) || "connection refused";
  return `Redis at ${new URL(url).host} cannot be used: ${reason.replace(/\.$/, "")}.`;
}
