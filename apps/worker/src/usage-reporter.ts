import { Worker } from "node:worker_threads";
import { SAMPLE_MS } from "./watchdog.js";

const ENTRY = new URL("../dist/usage-thread.js", import.meta.url);

const PROGRESS = 0;
const FILE_BYTES = 1;

/** The tracer's side of the watchdog: it keeps the counters that the usage thread reports. */
export class UsageReporter {
  private readonly counters = new Float64Array(new SharedArrayBuffer(2 * Float64Array.BYTES_PER_ELEMENT));
  private loads = 0;
  private downloads = 0;

  constructor() {
    new Worker(ENTRY, { workerData: this.counters }).unref();
    setInterval(() => {
      if (this.loads === 0 || this.downloads > 0) this.counters[PROGRESS]++;
    }, SAMPLE_MS / 2).unref();
  }

  /** Nothing counts as progress until it ends. */
  async loading<T>(load: () => Promise<T>): Promise<T> {
    this.loads++;
    try {
      return await load();
    } finally {
      this.loads--;
      this.counters[PROGRESS]++;
    }
  }

  /** Waiting for the coordinator is no fault of the scene. */
  downloading<T>(download: Promise<T>): Promise<T> {
    this.downloads++;
    return download.finally(() => this.downloads--);
  }

  set fileBytes(bytes: number) {
    this.counters[FILE_BYTES] = bytes;
  }
}
