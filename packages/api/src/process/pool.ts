// The host's render processes. A session gets one to itself, so that another's loading never delays it and an abort
// can simply kill; past `MOST_PROCESSES`, sessions share them rather than wait.
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { RenderProcess } from "./render-process.js";

const MOST_PROCESSES = Math.max(4, availableParallelism());

/** WebAssembly memory never shrinks, so only ending a process gives a large scene's memory back. */
const LARGE_BYTES = 256 << 20;

/** How long an idle process waits for more work. A large one waits only if it holds a scene from `loadScene`. */
const LINGER_MS = { small: 30_000, loaded: 2000 };

interface Entry {
  /** The working folder and environment that it was started in. */
  context: string;
  sessions: number;
  linger?: NodeJS.Timeout;
}

/** The most recently released last. */
const entries = new Map<RenderProcess, Entry>();
let turn: Promise<unknown> = Promise.resolve();

/** Callers take turns with the event loop, since starting a process holds it for some milliseconds. */
export function acquire(): Promise<RenderProcess> {
  const acquired = turn.then(choose);
  turn = acquired.catch(() => {}).then(() => setImmediate());
  return acquired;
}

function choose(): RenderProcess {
  const context = JSON.stringify([process.cwd(), process.env]);
  for (const [child, entry] of entries) {
    if (child.hasEnded || (entry.sessions === 0 && entry.context !== context)) retire(child);
  }
  const usable = [...entries].filter(([, entry]) => entry.context === context).reverse();
  const leastBusy = usable.sort(([, a], [, b]) => a.sessions - b.sessions).at(0);
  const [child, entry] =
    leastBusy && (leastBusy[1].sessions === 0 || usable.length >= MOST_PROCESSES)
      ? leastBusy
      : [new RenderProcess(), { context, sessions: 0 } as Entry];
  if (entries.size === 0) process.on("exit", retireAll);
  entries.set(child, entry);
  entry.sessions++;
  clearTimeout(entry.linger);
  return child;
}

/** `interrupted`: it may still be at work for the session, and is deaf while it parses a file. */
export function release(child: RenderProcess, state: { interrupted: boolean; holdsLoadedScene: boolean }): void {
  const entry = entries.get(child);
  if (!entry || --entry.sessions > 0) return;
  const isLarge = child.residentBytes > LARGE_BYTES;
  if (state.interrupted || (isLarge && !state.holdsLoadedScene)) return retire(child);
  entry.linger = setTimeout(() => retire(child), isLarge ? LINGER_MS.loaded : LINGER_MS.small).unref();
  entries.delete(child);
  entries.set(child, entry);
}

function retire(child: RenderProcess): void {
  child.kill();
  clearTimeout(entries.get(child)?.linger);
  entries.delete(child);
  if (entries.size === 0) process.off("exit", retireAll);
}

function retireAll(): void {
  for (const child of entries.keys()) retire(child);
}
