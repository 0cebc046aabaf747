import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { until } from "../farm/service.js";
import { sandboxWith } from "./helpers.js";
import { ballScene } from "./models.js";

/** Those that still run, each with its parent. */
function processes() {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" }).trim().split("\n");
  const rows = lines.map((line) => line.trim().split(/\s+/)).filter(([, , state]) => !state.startsWith("Z"));
  return rows.map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

function descendantsOf(root: number): number[] {
  return processes().flatMap(({ pid, parent }) => (parent === root ? [pid, ...descendantsOf(pid)] : []));
}

test.each(["SIGTERM", "SIGKILL"] as const)(
  "up runs a farm that needs no token, and %s ends all of it",
  async (signal) => {
    const sandbox = sandboxWith({ "scene.json": ballScene() });
    const up = sandbox.start("up --workers 2 --port 0 --data farm");
    await up.printed("Render");
    const [, url, token] = /(http:\S+)\/#token=(\S+)/.exec(up.stdout)!;
    sandbox.env.RAYFARM_URL = url;
    expect((await sandbox.run("token --data farm")).stdout).toBe(`${token}\n`);

    await sandbox.run("submit scene.json -o farm.png");
    await sandbox.run("render scene.json -o local.png");
    expect(sandbox.read("farm.png")).toEqual(sandbox.read("local.png"));

    await until("both workers", async () => (await sandbox.json("workers")).length === 2);
    const [{ name }] = await sandbox.json("workers");
    const parts = descendantsOf(up.pid);
    await sandbox.run(`drain ${name}`);
    await until("the worker's exit", () => descendantsOf(up.pid).length < parts.length);

    expect(await up.kill(signal)).toBe(signal === "SIGTERM" ? 0 : signal);
    await until("the end of every part", () => !processes().some(({ pid }) => parts.includes(pid)));
  },
);
