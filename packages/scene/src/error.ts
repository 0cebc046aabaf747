/** Bad input. The message is for the user: it names the file, the place in it and what would work. */
export class SceneError extends Error {
  override readonly name = "SceneError";

  constructor(message: string, options?: ErrorOptions) {
    super(printable(message), options);
  }
}

/** Ends the message about a model whose bytes are not what an exporter writes. */
export const EXPORT_AGAIN = "The file is damaged: export it again.";

/**
 * Text from files and users, made safe for terminals and pages. Control characters and line separators become U+FFFD.
 * Bidirectional controls are dropped, since they can show the text around them in another order.
 */
export function printable(text: string): string {
  return text.replace(/\p{Bidi_Control}/gu, "").replace(/[^\P{Cc}\n]|[\u2028\u2029]/gu, "\ufffd");
}

/** Turns a parser's failure into a `SceneError` that starts with `problem`. A `SceneError` passes unchanged. */
export function asSceneError(problem: string, cause: unknown, advice?: string): SceneError {
  if (cause instanceof SceneError) return cause;
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new SceneError(`${problem} (${reason.trim().split("\n")[0].slice(0, 200)}).${advice ? ` ${advice}` : ""}`, {
    cause,
  });
}
