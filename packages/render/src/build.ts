import { randomUUID } from "node:crypto";

declare const RAYFARM_BUILD: string | undefined;

/** A hash of the code that makes pictures, which the bundler fills in. Unbundled code equals only itself, while it runs. */
export const BUILD = typeof RAYFARM_BUILD === "string" ? RAYFARM_BUILD : randomUUID();
