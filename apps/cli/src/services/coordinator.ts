import { fileURLToPath } from "node:url";
import { TOKEN_VARIABLES } from "@rayfarm/api/farm/home";
import { homePath } from "@rayfarm/scene/home";
import { startCoordinator, type Coordinator, type CoordinatorOptions } from "@rayfarm/coordinator";

/** Starts a coordinator with the environment's tokens and the bundled dashboard. */
export function launchCoordinator(options: Omit<CoordinatorOptions, "data"> & { data?: string }): Promise<Coordinator> {
  return startCoordinator({
    ...options,
    data: options.data ?? homePath("data"),
    userToken: process.env[TOKEN_VARIABLES.user],
    workerToken: process.env[TOKEN_VARIABLES.worker],
    dashboard: fileURLToPath(new URL("../dist/dashboard", import.meta.url)),
  });
}
