import { spawnSync } from "node:child_process";

/** Whether the program succeeded. All its output goes to stderr, which keeps `npm pack`'s stdout to the file's name. */
export function run(program, args, env = {}, cwd = ".") {
  return spawnSync(program, args, { cwd, stdio: ["inherit", 2, 2], env: { ...process.env, ...env } }).status === 0;
}

export function runOrExit(program, args, env) {
  if (!run(program, args, env)) process.exit(1);
}
