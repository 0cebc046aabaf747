// Builds the checkout, first installing its dependencies if they are missing or older than the lock file.
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { runOrExit } from "./run.js";
import { fetchWeights } from "./weights.js";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.error("Installing dependencies.");
  // `npm install -g GIT-URL` passes its own options down to here.
  const plainly = ["--global=false", "--dry-run=false", "--include=dev", "--include=optional", "--prefix=."];
  const quietly = ["--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  runOrExit(process.execPath, [process.env.npm_execpath, "install", ...plainly, ...quietly]);
}

const problem = fetchWeights();
if (problem !== undefined) {
  console.error(`${problem} The build needs the denoiser's weights from it.`);
  process.exit(1);
}

const turbo = createRequire(import.meta.url).resolve("turbo/bin/turbo");
runOrExit(process.execPath, [turbo, "run", "build", "bundle", "--output-logs=errors-only"], {
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
});
