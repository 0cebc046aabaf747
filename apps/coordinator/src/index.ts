import type { Coordinator, CoordinatorOptions } from "./options.js";

export type { Coordinator, CoordinatorOptions };

/** Resolves once it listens. What keeps it from starting is a `FarmError`, whose message is for the user. */
export async function startCoordinator(options: CoordinatorOptions): Promise<Coordinator> {
  throw new Error(`Not written yet: ${options.data}`);
}
