import { setImmediate } from "node:timers/promises";
import type { Clock } from "../clock.js";

export class ManualClock implements Clock {
  private time = 0;
  private readonly timers = new Set<{ at: number; call: () => void; period?: number }>();

  now(): number {
    return this.time;
  }

  after(ms: number, call: () => void, period?: number): () => void {
    const timer = { at: this.time + ms, call, period };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  every(ms: number, call: () => void): () => void {
    return this.after(ms, call, ms);
  }

  /** Runs the timers that fall due, in order, and lets promises settle after each. */
  async advance(ms: number): Promise<void> {
    const end = this.time + ms;
    for (;;) {
      await setImmediate();
      const [timer] = [...this.timers].sort((a, b) => a.at - b.at);
      this.time = Math.min(end, timer?.at ?? end);
      if (!timer || timer.at > end) return;
      if (timer.period) timer.at += timer.period;
      else this.timers.delete(timer);
      timer.call();
    }
  }
}
