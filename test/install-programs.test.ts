import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { sandboxWith } from "./cli/helpers.js";

/** Runs the set-up on a PATH that lacks redis-server, and whose only package manager is this shell script. */
function setUp(aptGet: string) {
  const scripts = { ffmpeg: "", chromium: "", sudo: 'shift; "$@"', "apt-get": aptGet };
  const sandbox = sandboxWith();
  for (const [name, script] of Object.entries(scripts)) {
    sandbox.write(name, `#!/bin/sh\n${script}\n`);
    chmodSync(sandbox.path(name), 0o755);
  }
  return spawnSync(process.execPath, ["scripts/install-programs.js"], {
    env: { PATH: sandbox.folder },
    encoding: "utf8",
  });
}

test("a missing program is installed, and that is said", () => {
  const result = setUp('for last; do :; done; : > "$PATH/$last"');
  expect(result).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/Installing with: .*install.* redis-server\n/),
  });
});

test("if that fails, the command to run is named", () => {
  const result = setUp("exit 100");
  expect(result).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Run this[^]*apt-get install.* redis-server\n/),
  });
});
