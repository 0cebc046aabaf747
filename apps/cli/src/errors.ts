export const EXIT_STATUS = { failed: 1, badInput: 2, noFarm: 3 } as const;

/** The command asks for something that cannot be done. The message says what would work. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

/** Errors are told apart by name, so that reporting one loads neither the scene loader nor the farm's client. */
export function exitStatusOf(error: unknown): number {
  const { name, kind } = error as { name?: string; kind?: string };
  if (name === "UsageError" || name === "SceneError") return EXIT_STATUS.badInput;
  if (name !== "FarmError" || kind === "broken") return EXIT_STATUS.failed;
  return kind === "rejected" ? EXIT_STATUS.badInput : EXIT_STATUS.noFarm;
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return (process.env.RAYFARM_DEBUG ? error.stack : undefined) ?? error.message;
}

/** Such as `ENOENT`, for an error from the operating system. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/** For `catch`: a file that is not there gives `undefined`, and any other failure stands. */
export function ignoreMissing(error: unknown): undefined {
  if (codeOf(error) === "ENOENT") return undefined;
  throw error;
}
