import { expect, test } from "vitest";
import { redisForWorker } from "./admission.js";

test.each([
  ["redis://:pw@127.0.0.1:6379/2", "farm.example", "redis://:pw@farm.example:6379/2"],
  ["rediss://localhost:6380", "[fd00::1]", "rediss://[fd00::1]:6380"],
  ["redis://[::1]:6379", "127.0.0.1", "redis://[::1]:6379"],
  ["redis://queue.example", "farm.example", "redis://queue.example"],
])("%s is, for a worker that called %s, %s", (redis, host, expected) => {
  expect(redisForWorker(redis, host)).toBe(expected);
});
