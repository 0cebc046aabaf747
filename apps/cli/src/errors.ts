export const EXIT_STATUS = { failed: 1, badInput: 2, noFarm: 3 } as const;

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
