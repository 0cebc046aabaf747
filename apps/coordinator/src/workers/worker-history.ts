import type { FarmWorker } from "@rayfarm/protocol";
import { LRUCache } from "lru-cache";
import type { Clock } from "../clock.js";

type Events = FarmWorker["history"];

const MOST_EVENTS = 20;
const MOST_NAMES = 10_000;

/** A worker that joins within this time of its namesake's end has been restarted, and counts as such for as long. */
const RECENT_MS = 10 * 60_000;

/** What has happened under each worker's name. A worker's id does not outlast its process. */
export class WorkerHistory {
  private readonly byName = new LRUCache<string, Events>({ max: MOST_NAMES });

  constructor(private readonly clock: Clock) {}

  of(name: string): Events {
    return this.byName.get(name) ?? [];
  }

  restartsOf(name: string): number {
    return this.of(name).filter(({ time, event }) => event === "restarted" && this.isRecent(time)).length;
  }

  note(name: string, event: Events[number]["event"], time = this.clock.now()): void {
    this.byName.set(name, [...this.of(name), { time, event }].slice(-MOST_EVENTS));
  }

  noteNewProcess(name: string, time: number): void {
    const last = this.of(name).at(-1);
    const hasEnded = (last?.event === "left" || last?.event === "lost") && this.isRecent(last.time);
    this.note(name, hasEnded ? "restarted" : "joined", time);
  }

  /** Its namesake joined before it was found to be lost. */
  noteReplaced(name: string, joinedAt: number): void {
    const joining = this.of(name).findLast(({ time, event }) => time === joinedAt && event === "joined");
    if (joining) joining.event = "restarted";
  }

  private isRecent(time: number): boolean {
    return this.clock.now() - time < RECENT_MS;
  }
}
