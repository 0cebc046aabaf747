import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { localToken, publishTokens } from "./home.js";

test("the token of this user's farm is found for its own addresses only, and only while it runs", async () => {
  const home = mkdtempSync(join(tmpdir(), "rayfarm-home-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  vi.stubEnv("RAYFARM_HOME", home);
  const withdraw = await publishTokens("http://studio.test:7500", { user: "u", worker: "w" });

  for (const url of ["http://studio.test:7500", "localhost:7500/"]) expect(await localToken("user", url)).toBe("u");
  for (const url of ["http://other.test:7500", "http://localhost:7501", "http://localhost:7500@other.test:7500"]) {
    expect(await localToken("user", url)).toBeUndefined();
  }
  await withdraw();
  expect(await localToken("worker", "http://localhost:7500")).toBeUndefined();
});
