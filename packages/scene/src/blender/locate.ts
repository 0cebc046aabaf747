import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { SceneError } from "../error.js";

export const OLDEST_BLENDER = [4, 2] as const;
export const GET_BLENDER =
  `Install Blender ${OLDEST_BLENDER.join(".")} or later from blender.org, ` +
  "or set RAYFARM_BLENDER to the path of one.";

const PROGRAM = process.platform === "win32" ? "blender.exe" : "blender";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The program in a folder that Blender was unpacked to, or in a macOS application. */
const within = (path: string): string[] => [path, join(path, PROGRAM), join(path, "Contents/MacOS/Blender")];

/** Folders such as `Blender 4.3` and `blender-5.2.0-linux-x64`, the newest first. */
function installsIn(folder: string): string[] {
  try {
    const names = readdirSync(folder).filter((name) => /^blender/i.test(name));
    return names.sort((a, b) => b.localeCompare(a, "en", { numeric: true })).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function usualPlaces(): string[] {
  const home = homedir();
  if (process.platform === "darwin") return ["/Applications", join(home, "Applications")].flatMap(installsIn);
  if (process.platform === "win32") {
    const { ProgramFiles = "C:\\Program Files", "ProgramFiles(x86)": older = ProgramFiles } = process.env;
    return [join(ProgramFiles, "Blender Foundation"), join(older, "Steam/steamapps/common")].flatMap(installsIn);
  }
  const flatpaks = ["/var/lib", join(home, ".local/share")].map(
    (root) => `${root}/flatpak/exports/bin/org.blender.Blender`,
  );
  return ["/snap/bin", ...flatpaks, ...["/opt", join(home, ".steam/steam/steamapps/common")].flatMap(installsIn)];
}

/** `file` is what needs it. */
export function locateBlender(file: string): string {
  const { RAYFARM_BLENDER: named, PATH = "" } = process.env;
  const onPath = (name: string): string[] =>
    PATH.split(delimiter).flatMap((folder) => (folder ? join(folder, name) : []));
  const candidates = named
    ? [...within(named), ...(/[\\/]/.test(named) ? [] : onPath(named))]
    : [...onPath(PROGRAM), ...usualPlaces().flatMap(within)];
  const found = candidates.find(isProgram);
  if (found !== undefined) return resolve(found);
  const cause = named
    ? `RAYFARM_BLENDER is "${named}", which is not a program`
    : "none is on PATH or in its usual place";
  throw new SceneError(
    `${file} needs Blender to be read, and ${cause}. ${GET_BLENDER} ` +
      `A folder that "rayfarm export" wrote on another machine renders without it.`,
  );
}
