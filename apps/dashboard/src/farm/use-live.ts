import { FarmError, type FarmEvent } from "@rayfarm/protocol/client";
import { useEffect, useState } from "preact/hooks";
import { onFarmEvent, RETRY_MS, sleep } from "./connection.js";

/** The least time between two loads of one thing. */
const RELOAD_MS = 500;

/** Something that the coordinator knows, and how events bear on it. */
interface Feed<T> {
  load(): Promise<T>;
  /** Gives the same value if the event does not touch it. */
  apply?(value: T, event: FarmEvent): T;
  /** Whether the event calls for loading it again. */
  outdates?(value: T, event: FarmEvent): boolean;
}

interface Live<T> {
  value?: T;
  /** Why the farm refuses to give it. */
  refusal?: string;
}

/** Loads something and keeps it up to date, through outages too. When `key` changes, the old value stays meanwhile. */
export function useLive<T>(key: string, feed: Feed<T>): Live<T> {
  const [live, setLive] = useState<Live<T>>({});
  useEffect(() => follow(feed, setLive), [key]);
  return live;
}

function follow<T>(feed: Feed<T>, show: (live: Live<T>) => void): () => void {
  let value: T | undefined;
  /** Events that come during a load may be newer than its answer. */
  let missed: FarmEvent[] = [];
  let isStale = false;
  let isLoading = false;
  let isStopped = false;

  const absorb = (old: T, event: FarmEvent): T => {
    if (feed.outdates?.(old, event)) isStale = true;
    return feed.apply?.(old, event) ?? old;
  };

  const load = async (): Promise<void> => {
    for (isLoading = true; isStale && !isStopped; await sleep(RELOAD_MS)) {
      isStale = false;
      missed = [];
      try {
        const loaded = await feed.load();
        if (!isStopped) show({ value: (value = missed.reduce(absorb, loaded)) });
      } catch (error) {
        if (error instanceof FarmError && error.kind === "rejected") {
          value = undefined;
          if (!isStopped) show({ refusal: error.message });
        } else {
          isStale = true;
          await sleep(RETRY_MS);
        }
      }
    }
    isLoading = false;
  };

  const stopListening = onFarmEvent((event) => {
    if (event.type === "hello") isStale = true;
    if (isLoading) missed.push(event);
    const next = value === undefined ? value : absorb(value, event);
    if (next !== value) show({ value: (value = next) });
    if (isStale && !isLoading) void load();
  });
  isStale = true;
  void load();

  return () => {
    isStopped = true;
    stopListening();
  };
}
