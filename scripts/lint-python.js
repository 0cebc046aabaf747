// Lints the Python with Ruff, and checks its formatting. With --write, it formats the files.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { PositionEncoding, Workspace } from "@astral-sh/ruff-wasm-nodejs";

const select = ["E", "F", "W", "B", "UP", "SIM", "RET", "C4", "RUF", "ANN001", "ANN2"];
const ruff = new Workspace({ "line-length": 120, "target-version": "py311", lint: { select } }, PositionEncoding.Utf16);

const listed = execFileSync(
  "git",
  [
    "ls-files",
    "--cached",
    "--others",
    "--exclude-standard",
    "apps/blender/*.py",
    "test/blender/*.py",
    "packages/*.py",
    "bench/nodes/*.py",
  ],
  { encoding: "utf8" },
);
const problems = listed
  .trim()
  .split("\n")
  .flatMap((file) => {
    const text = readFileSync(file, "utf8");
    const formatted = ruff.format(text);
    if (process.argv.includes("--write")) writeFileSync(file, formatted);
    else if (formatted !== text) return `${file}: not formatted. Run: node scripts/lint-python.js --write`;
    return ruff
      .check(formatted)
      .map(({ code, message, start_location }) => `${file}:${start_location.row}: ${code} ${message}`);
  });
for (const problem of problems) console.error(problem);
if (problems.length > 0) process.exit(1);
