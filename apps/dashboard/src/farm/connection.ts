// The page's one stream of events from the coordinator.
import { computed, signal } from "@preact/signals";
import { browserTransport, FarmClient, FarmError, type FarmEvent, type FarmStatus } from "@rayfarm/protocol/client";
import { route } from "../route.js";

export const RETRY_MS = 1000;

/** The coordinator sends its status every two seconds, so a stream that is silent for this long is dead. */
const SILENCE_MS = 10_000;
const HIDDEN_POLL_MS = 20_000;
const MOST_RETRIES = 3;
const UNAUTHORIZED = 401;

/** A sign-in may run out, or be ended in another tab, while the stream stays open. */
export const client = new FarmClient(async (request) => {
  const response = await browserTransport(request);
  if (response.status === UNAUTHORIZED) disconnect();
  return response;
});
export const connection = signal<"connecting" | "live" | "lost" | "signed-out">("connecting");
export const status = signal<FarmStatus>();

const showsWorkers = computed(() => route.value.path[0] === "workers");
const listeners = new Set<(event: FarmEvent) => void>();
let stream: AbortController | undefined;

/** The time on the coordinator's clock, which its other times are compared with. It moves with each status. */
export const farmTime = (): number => status.value?.load.time ?? Date.now();

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Gives the function that stops listening. */
export function onFarmEvent(listener: (event: FarmEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const isOutage = (error: unknown): boolean => error instanceof FarmError && error.kind === "unreachable";

/** Makes a call, and makes it again once the farm is back if an outage broke it off. */
export async function outlastingOutages<T>(signal: AbortSignal, call: () => Promise<T>): Promise<T> {
  for (let failures = 1; ;) {
    signal.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      if (!isOutage(error) || failures > MOST_RETRIES) throw error;
      // A call that keeps failing while the stream is up has trouble of its own, such as a proxy's size limit.
      if (connection.value !== "lost") failures++;
      do await sleep(RETRY_MS);
      while (connection.value === "lost" && !signal.aborted);
    }
  }
}

/** Opens the stream, and opens it anew whenever the page needs another kind. */
export function stayConnected(): void {
  showsWorkers.subscribe(reconnect);
  document.addEventListener("visibilitychange", reconnect);
}

export function reconnect(): void {
  stream?.abort();
  stream = new AbortController();
  void keepListening(stream.signal);
}

export function disconnect(): void {
  stream?.abort();
  connection.value = "signed-out";
  status.value = undefined;
}

async function keepListening(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      await (document.hidden ? poll(signal) : listen(signal));
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof FarmError && error.kind === "unauthorized") return disconnect();
      connection.value = "lost";
      await sleep(RETRY_MS);
    }
  }
}

async function listen(signal: AbortSignal): Promise<void> {
  const attempt = new AbortController();
  const giveUp = (): void => attempt.abort();
  signal.addEventListener("abort", giveUp, { signal: attempt.signal });
  let watchdog = setTimeout(giveUp, SILENCE_MS);
  try {
    const workers = showsWorkers.peek();
    for await (const event of new FarmClient(browserTransport, { signal: attempt.signal }).events({ workers })) {
      clearTimeout(watchdog);
      watchdog = setTimeout(giveUp, SILENCE_MS);
      publish(event);
    }
  } finally {
    clearTimeout(watchdog);
    giveUp();
  }
}

/** A browser has only six connections for all tabs of one host, so a hidden tab holds none. */
async function poll(signal: AbortSignal): Promise<void> {
  publish({ type: "hello", status: await new FarmClient(browserTransport, { signal }).status() });
  await sleep(HIDDEN_POLL_MS);
}

function publish(event: FarmEvent): void {
  if (event.type === "hello" || event.type === "status") status.value = event.status;
  connection.value = "live";
  for (const listener of listeners) listener(event);
}
