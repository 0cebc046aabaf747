export interface WorkerOptions {
  url: string;
  token: string;
  threads: number;
  /** The folder for fetched files. Workers on one machine may share it. */
  cache: string;
  /** Default: 20 GiB. Files of loaded scenes are kept even past it. */
  cacheBytes?: number;
  /** What a scene may take. Larger ones are left to other workers. Default: the machine's or the container's memory. */
  memoryBytes?: number;
  /** The processor time that loading a small scene may take. Larger ones get more. Default: 30,000. */
  loadTimeoutMs?: number;
  /** Default: the host's name. */
  name?: string;
  /** Used in place of the address of Redis that the coordinator gives. */
  redis?: string;
  /** A file to write every few seconds while the worker is in touch with the coordinator, for health checks. */
  healthFile?: string;
  /** Of the JSON lines on stderr: a pino level. Default: `info`. */
  logLevel?: string;
}

export interface RunningWorker {
  /**
   * Resolves when it has been drained or closed. Rejects with a `FarmError` if the coordinator refuses its token,
   * version or test render. A coordinator or Redis that is down is waited for.
   */
  stopped: Promise<void>;
  /** Hands its buckets back and stops, within two seconds. For SIGTERM and SIGINT. */
  close(): Promise<void>;
}
