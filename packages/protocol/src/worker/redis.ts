/** Longer than a worker ever blocks on the queue. */
const SILENT_SOCKET_MS = 12_000;

/** The ioredis options of coordinator and workers alike. Its own back-off would leave a farm idle for many seconds. */
export function redisOptions(): { retryStrategy: () => number; connectTimeout: number; socketTimeout: number } {
  return { retryStrategy: () => 200 + 300 * Math.random(), connectTimeout: 5000, socketTimeout: SILENT_SOCKET_MS };
}
