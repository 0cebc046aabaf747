import { execFileSync, spawnSync } from "node:child_process";

/** Takes RAYFARM_BLENDER, else a Blender on PATH that is new enough, else Debian's. */
export function setup(): void {
  if (process.env.RAYFARM_BLENDER) return;
  const [, major, minor] =
    /^Blender (\d+)\.(\d+)/m.exec(spawnSync("blender", ["--version"], { encoding: "utf8" }).stdout ?? "") ?? [];
  process.env.RAYFARM_BLENDER =
    100 * Number(major) + Number(minor) >= 402
      ? "blender"
      : execFileSync("bash", ["scripts/install-blender.sh"], {
          encoding: "utf8",
          stdio: ["ignore", "pipe", "inherit"],
        }).trim();
}
