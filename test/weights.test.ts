import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { expect, test } from "vitest";
import { sandboxWith } from "./cli/helpers.js";

const WEIGHTS = "packages/denoise/dist/weights";
const SCRIPT = new URL("../scripts/weights.js", import.meta.url).href;

/** An npm that answers `pack` with the tarball in its folder. */
const NPM = `
  const folder = process.argv.find((word) => word.startsWith("--pack-destination=")).split("=")[1];
  require("node:fs").renameSync("served.tgz", folder + "/denoiser-0.0.11.tgz");`;

function checkout(change: Record<string, string> = {}) {
  const sandbox = sandboxWith();
  sandbox.write("npm.cjs", NPM);
  cpSync(WEIGHTS, sandbox.path("package/tzas"), { recursive: true });
  for (const [file, text] of Object.entries(change)) sandbox.write(`package/tzas/${file}`, text);
  execFileSync("tar", ["-czf", "served.tgz", "package"], { cwd: sandbox.folder });
  const fetch = () =>
    spawnSync(process.execPath, ["-e", `import("${SCRIPT}").then((m) => console.log(m.fetchWeights() ?? "Done."))`], {
      cwd: sandbox.folder,
      env: { ...process.env, npm_execpath: sandbox.path("npm.cjs") },
      encoding: "utf8",
    }).stdout.trim();
  return { sandbox, fetch };
}

test("the weights are downloaded once, and again if they are damaged", () => {
  const { sandbox, fetch } = checkout();
  expect([fetch(), fetch()]).toEqual(["Done.", "Done."]);
  sandbox.write(`${WEIGHTS}/rt_hdr_alb_nrm.tza`, "cut short");
  expect(fetch()).toBe("npm cannot download denoiser@0.0.11.");
});

test("weights with another hash are refused", () => {
  const { sandbox, fetch } = checkout({ "rt_hdr_alb_nrm_small.tza": "other" });
  expect(fetch()).toContain("rt_hdr_alb_nrm_small.tza did not have the expected SHA-256");
  expect(existsSync(sandbox.path(WEIGHTS))).toBe(false);
});
