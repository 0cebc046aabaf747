// The programs that the tests need, and where they are.
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

const OTHER_NAMES = {
  firefox: [process.env.RAYFARM_FIREFOX, "firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"],
  chromium: [
    process.env.RAYFARM_CHROMIUM,
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    process.env.ProgramFiles && join(process.env.ProgramFiles, "Google/Chrome/Application/chrome.exe"),
  ],
};

/** The program's full path, or undefined if it is not installed. */
export function findProgram(name) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return (OTHER_NAMES[name] ?? [name])
    .filter(Boolean)
    .flatMap((file) => (isAbsolute(file) ? file : folders.map((folder) => join(folder, file + suffix))))
    .find((path) => existsSync(path));
}
