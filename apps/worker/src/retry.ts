import { setTimeout } from "node:timers/promises";
import { FarmError } from "@rayfarm/protocol/client";

/** With some jitter, so that a farm's workers do not all come back at the same moment. */
export function backOff(signal: AbortSignal): Promise<void> {
  return setTimeout(200 + 300 * Math.random(), undefined, { signal });
}

/** Stops waiting when the signal fires; the work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** The coordinator does not know this worker, which is joining again. */
export const MUST_JOIN = 410;
const FULL_DISK = 507;

/** Repeats a call for as long as the coordinator is away, has forgotten this worker, or has a full disk. */
export async function retryUntilAvailable<T>(call: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      const mayPass =
        error instanceof FarmError &&
        (error.kind === "unreachable" || error.status === MUST_JOIN || error.status === FULL_DISK);
      if (!mayPass) throw error;
      await backOff(signal);
    }
  }
}
