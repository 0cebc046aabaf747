// What passes between a coordinator and its workers.
export * from "./client.js";
export * from "./messages.js";
export * from "./redis.js";
