/** The default export of a `NAME.bench.ts`. */
export interface Benchmark {
  /** One line: what is measured. */
  description: string;
  /** Prints its figures, and leaves nothing behind. */
  run(options: BenchmarkOptions): Promise<void>;
}

export interface BenchmarkOptions {
  /** Use tiny inputs, to show only that the benchmark works. */
  quick: boolean;
  /** What followed `--` on the command line. */
  args: string[];
}
