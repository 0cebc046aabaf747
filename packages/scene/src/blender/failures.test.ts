// What goes wrong before Blender has read anything, with shell scripts in its place. test/blender has the rest.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, expect, test, vi } from "vitest";
import { sourceFor } from "../index.js";
import { refusal, writeFiles } from "../testing/scenes.js";
import { savedVersion } from "./header.js";

afterEach(() => void vi.unstubAllEnvs());

function attempt(script: string | undefined, blend: string | Uint8Array = "BLENDER-v403") {
  const folder = writeFiles({ "shot.blend": blend, blender: `#!/bin/sh\n${script}\n` });
  if (script !== undefined) chmodSync(join(folder, "blender"), 0o755);
  vi.stubEnv("RAYFARM_BLENDER", join(folder, "blender"));
  vi.stubEnv("RAYFARM_HOME", join(folder, "home"));
  return refusal(sourceFor(join(folder, "shot.blend")));
}

const greeting = (version: string) =>
  `for folder; do :; done; echo '{"version": [${version}]}' >"$folder/reply-1.json"; echo '@rayfarm reply-1.json'; read line`;

test.each([
  ["is missing", undefined, /needs Blender.*which is not a program.*Install Blender 4.2 or later/],
  [
    "is too old for the exporter",
    'test "$1" = --version && echo "Blender 2.93.5"',
    /is Blender 2.93.5, which is too old/,
  ],
  ["says that it is too old", greeting("4, 1, 1"), /is Blender 4.1.1, which is too old.*RAYFARM_BLENDER/],
  ["is another program", "echo hello", /does not answer as Blender does/],
  [
    "crashes",
    `${greeting("4, 3, 2")}; echo Oops; kill -SEGV $$`,
    /crashed while opening it \(SIGSEGV\)\. Check[^]*Oops/,
  ],
  ["is killed", `${greeting("4, 3, 2")}; kill -KILL $$`, /run out of memory/],
])("a Blender that %s is reported", async (_, script, message) => {
  expect(await attempt(script)).toMatch(message);
});

test.each([
  ["", /is empty.*\.blend1/],
  ["version https://git-lfs.github.com/spec/v1", /Run git lfs pull/],
  ["<html>", /is damaged, or is not a \.blend/],
  [Buffer.from("28b52ffdffffffffffffffffffffffffffffffffffff", "hex"), /is damaged/],
])("a file of %j is refused before Blender starts", async (contents, message) => {
  expect(await attempt("exit 1", contents)).toMatch(message);
});

test("a header gives its version, in both layouts and compressed", async () => {
  const files = { old: "BLENDER_v279REND", packed: gzipSync("BLENDER-v403REND"), new: "BLENDER17-01v0502REND" };
  const folder = writeFiles(files);
  expect(await Promise.all(Object.keys(files).map((name) => savedVersion(join(folder, name))))).toEqual([
    [2, 79],
    [4, 3],
    [5, 2],
  ]);
});
