/** The caller asks for something that cannot be done. The message says what would work. */
export class UsageError extends Error {
  override readonly name = "UsageError";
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
