// Tells a load that hangs from one that is slow. Wall time cannot: a busy machine or a huge scene would be killed.

/** What the tracer's process reports of itself, from a thread that no load can block. */
export interface UsageSample {
  wallMs: number;
  cpuMs: number;
  residentBytes: number;
  /** Of the scene's files that it has read. */
  fileBytes: number;
  /** Rises unless the process is loading, or its event loop is blocked. */
  progress: number;
}

export const SAMPLE_MS = 1000;

const MIB = 1 << 20;

/** Honest work grows with what it reads and builds. These are many times what the slowest loaders take. */
const MS_PER_FILE_MIB = 1000;
const MS_PER_RESIDENT_MIB = 100;
const EMPTY_PROCESS_MIB = 150;

/** A process that uses less of a processor than this is waiting, and not short of its turn. */
const IDLE_SHARE = 0.01;

/** Adds up the time that a process spends without progress, against a limit that grows with the scene. */
export class Watchdog {
  private last?: UsageSample;
  private spentMs = 0;
  private peakBytes = 0;

  /** `baseMs` is the limit for a tiny scene. */
  constructor(private readonly baseMs: number) {}

  /** Gives the limit in milliseconds if it has now been passed. */
  check(sample: UsageSample): number | undefined {
    const { last } = this;
    this.last = sample;
    if (last?.progress !== sample.progress) {
      this.spentMs = this.peakBytes = 0;
      return undefined;
    }
    // A gap in the samples is a machine that slept.
    const wallMs = Math.min(sample.wallMs - last.wallMs, 2 * SAMPLE_MS);
    const cpuMs = sample.cpuMs - last.cpuMs;
    this.spentMs += cpuMs < IDLE_SHARE * wallMs ? wallMs : Math.min(cpuMs, wallMs);
    this.peakBytes = Math.max(this.peakBytes, sample.residentBytes);
    const limitMs =
      this.baseMs +
      (MS_PER_FILE_MIB * sample.fileBytes) / MIB +
      MS_PER_RESIDENT_MIB * Math.max(0, this.peakBytes / MIB - EMPTY_PROCESS_MIB);
    return this.spentMs > limitMs ? limitMs : undefined;
  }
}
