/** Bad input. The message is for the user: it names the file, the place in it and what would work. */
export class SceneError extends Error {
  override readonly name = "SceneError";

  constructor(message: string, options?: ErrorOptions) {
    super(printable(message), options);
  }
}

/** Messages quote from files, whose control characters must not reach a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, "\ufffd");
}

/** Turns a parser's failure into a `SceneError` that starts with `problem`. A `SceneError` passes unchanged. */
export function asSceneError(problem: string, cause: unknown): SceneError {
  if (cause instanceof SceneError) return cause;
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new SceneError(`${problem} (${reason.trim().split("\n")[0].slice(0, 200)}).`, { cause });
}
