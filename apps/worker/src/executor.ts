import type { BucketResult, Failure, SetupResult, Task } from "@rayfarm/protocol/worker";

/** A bucket's result, or what a setup task found. Nothing if the farm turned out to have the bucket's frame. */
export type Outcome = BucketResult | SetupResult | undefined;

export interface RunOptions {
  signal: AbortSignal;
  /** Called when threads begin to run out of work, so that the next task can be fetched meanwhile. */
  onNearlyDone: () => void;
}

/** Does a worker's tasks. The rest of the worker only talks to the farm. */
export interface Executor {
  /** The hash of the test render. */
  prove(): Promise<string>;
  /** Any error but a `TaskError` is taken to be this machine's fault. */
  run(task: Task, options: RunOptions): Promise<Outcome>;
  /** The jobs whose scenes it holds. */
  readonly loaded: string[];
  unload(job: string): void;
  close(): void;
}

export class TaskError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

const LONGEST_MESSAGE = 10_000;

export function failureOf(error: unknown): Failure {
  const cause = error instanceof TaskError ? error.failure : { blame: "worker" as const };
  return { ...cause, message: (error instanceof Error ? error.message : String(error)).slice(0, LONGEST_MESSAGE) };
}
