import { bar, compact, duration, oneLine, percent, shorten } from "./format.js";
import { isInteractive, say, showStatusLine } from "./print.js";

export interface ProgressReport {
  /** What is being worked on. */
  label: string;
  /** From 0 to 1. */
  share: number;
  /** What it is doing, if that is not tracing. */
  step?: string;
  rate?: { perSecond: number; unit: string };
  secondsLeft?: number | null;
  /** Why the share is not moving. It replaces the rate and the time left. */
  waiting?: string | null;
}

const REDRAW_MS = 100;

/** A log gets a line for each tenth of the work and each new reason to wait, but never two within this time. */
const LOG_GAP_MS = 2000;

/** A bar on a terminal, and a few plain lines in a log. */
export class ProgressDisplay {
  readonly #interactive = isInteractive(process.stderr);
  #shownAt = this.#interactive ? -Infinity : performance.now();
  #shownWaiting?: string | null;
  #loggedTenths = -1;
  readonly #loggedReasons = new Set<string>();

  show(report: ProgressReport): void {
    if (this.#interactive) this.#draw(report);
    else this.#log(report);
  }

  #draw(report: ProgressReport): void {
    if (performance.now() - this.#shownAt < REDRAW_MS && report.waiting === this.#shownWaiting) return;
    this.#shownAt = performance.now();
    this.#shownWaiting = report.waiting;
    const { label, share } = report;
    const barWidth = Math.min(30, Math.max(10, (process.stderr.columns || 80) - 74));
    showStatusLine(`${bar(share, barWidth)} ${percent(share).padStart(4)}  ${shorten(label, 26)}  ${details(report)}`);
  }

  #log(report: ProgressReport): void {
    const { label, share, waiting } = report;
    const tenths = Math.floor(share * 10);
    const isNews = waiting ? !this.#loggedReasons.has(waiting) : tenths > this.#loggedTenths;
    if (!isNews || performance.now() - this.#shownAt < LOG_GAP_MS) return;
    this.#shownAt = performance.now();
    if (waiting) this.#loggedReasons.add(waiting);
    else this.#loggedTenths = tenths;
    say(oneLine(`${percent(share).padStart(4)}  ${label}  ${details(report)}`).trimEnd());
  }
}

function details({ step, rate, secondsLeft, waiting }: ProgressReport): string {
  if (waiting) return waiting;
  const speed = step ? [step] : rate?.perSecond ? [`${compact(rate.perSecond)} ${rate.unit}/s`] : [];
  const left = typeof secondsLeft === "number" ? [`${duration(Math.ceil(secondsLeft))} left`.replace(".0", "")] : [];
  return [...speed, ...left].join("  ");
}
