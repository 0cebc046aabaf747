export interface CoordinatorOptions {
  /** `redis://` or `rediss://`. It need not be up yet, unless `requireRedis` is set. */
  redis: string;
  /** Fails the start if Redis does not answer within a few seconds. */
  requireRedis?: boolean;
  /** How workers reach Redis. Default: `redis`. In either, a loopback host becomes the host that the worker called. */
  workerRedis?: string;
  /** The folder that holds everything; it is made if need be. */
  data: string;
  /** Default: 7400. 0 takes a free one. */
  port?: number;
  /** Default: 127.0.0.1. */
  host?: string;
  /** One that is absent or empty is made, and kept in the data folder for `readToken`. */
  userToken?: string;
  workerToken?: string;
  /** Paths of PEM files, to serve HTTPS. */
  tls?: { cert: string; key: string };
  /** The folder of the dashboard's built files, served at `/`. */
  dashboard?: string;
  /** For one file. Default: 2 GiB. */
  maxUploadBytes?: number;
  /** For the sums that more samples go on from. 0 keeps none. Default: 8 GiB. */
  sumsBytes?: number;
  /** A job may be posted to these addresses, and to paths below them. */
  allowNotify?: string[];
  /** How long a task's lock lasts after its worker last renewed it. Default: 3,000. */
  leaseMs?: number;
  /** How long a bucket should keep a worker busy. Default: 1,000. */
  bucketMs?: number;
  /** Of the JSON lines on stderr: a pino level. Default: `info`. */
  logLevel?: string;
}

export interface Coordinator {
  /** How to reach it from this machine. */
  url: string;
  userToken: string;
  workerToken: string;
  close(): Promise<void>;
}
