// The API's schemas. Importing values from here loads zod; "./client" and "./node" give the types without it.
export * from "./farm.js";
export * from "./job.js";
export * from "./live.js";
export * from "./live-message.js";
export * from "./states.js";
export * from "./version.js";
