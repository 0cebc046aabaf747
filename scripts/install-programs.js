// Makes sure that the tests' programs are there: from PATH, or else through the system's package manager.
// Arguments name further ones.
import { findProgram } from "./programs.js";
import { run } from "./run.js";

const PROGRAMS = ["redis-server", "ffmpeg", "chromium", ...process.argv.slice(2)];

/** `packages` holds the names that differ from their programs'. */
const MANAGERS = [
  {
    name: "apt-get",
    refresh: ["update", "-q"],
    install: ["install", "-y", "-q", "--no-install-recommends"],
    packages: { firefox: "firefox-esr" },
  },
  { name: "dnf", install: ["install", "-y"], packages: { "redis-server": "redis" } },
  { name: "apk", install: ["add"], packages: { "redis-server": "redis" } },
  { name: "pacman", install: ["-S", "--noconfirm"], packages: { "redis-server": "valkey" } },
  {
    name: "brew",
    install: ["install"],
    packages: { "redis-server": "redis", chromium: "google-chrome" },
    asUser: true,
  },
];

const findMissing = () => PROGRAMS.filter((program) => !findProgram(program));

function stop(advice) {
  console.error(`The tests need ${findMissing().join(", ")}. ${advice}`);
  process.exit(1);
}

const missing = findMissing();
if (missing.length > 0) {
  const manager = MANAGERS.find(({ name }) => findProgram(name));
  if (!manager) stop("No known package manager is here, so install them by hand and put them on PATH.");

  const needsSudo = !manager.asUser && process.getuid() !== 0;
  const install = [...manager.install, ...missing.map((program) => manager.packages?.[program] ?? program)];
  const command = [...(needsSudo ? ["sudo"] : []), manager.name, ...install].join(" ");
  console.error(`The tests need ${missing.join(", ")}. Installing with: ${command}`);

  // Only a person at a terminal can answer sudo.
  const sudo = process.stdin.isTTY ? [] : ["-n"];
  const manage = (args) =>
    needsSudo
      ? run("sudo", [...sudo, manager.name, ...args])
      : run(manager.name, args, { DEBIAN_FRONTEND: "noninteractive" });
  if (manager.refresh) manage(manager.refresh);
  manage(install);
  if (findMissing().length > 0) stop(`Run this, and then npm test again:\n\n  ${command}\n`);
}
