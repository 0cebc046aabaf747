import { execFileSync } from "node:child_process";
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Relay } from "../farm/relay.js";
import type { Service } from "../farm/service.js";
import type { TestFarm } from "../farm/test-farm.js";

/** What a fault may break, and the chance that shapes it. */
interface Victims {
  farm: TestFarm;
  job: string;
  worker: string;
  relay: Relay;
  allowUploads: (count: number) => void;
  /** How long the fault lasts: from less than a lease to long enough for a worker to count as lost. */
  ms: number;
  /** From 0 up to 1. */
  chance: number;
}

/** Breaks something, and later mends it as an operator or a restart policy would. */
type Strike = (victims: Victims) => unknown;

const DAMAGE = ["duplicate", "short", "corrupt", "cut short", "lost answer"] as const;

const workerOf = ({ farm, worker }: Victims) => farm.workers.get(worker)!;

async function restartWorker(victims: Victims, signal: NodeJS.Signals, meanwhile = async () => {}): Promise<void> {
  await workerOf(victims).kill(signal);
  await meanwhile();
  victims.farm.spawnWorker({ name: victims.worker, url: victims.relay.url });
}

async function freeze(service: Service, ms: number): Promise<void> {
  service.signal("SIGSTOP");
  await sleep(ms);
  service.signal("SIGCONT");
}

const BY_TARGET: Record<string, Record<string, Strike>> = {
  worker: {
    killed: (victims) => restartWorker(victims, "SIGKILL"),
    terminated: (victims) => restartWorker(victims, "SIGTERM"),
    frozen: (victims) => freeze(workerOf(victims), victims.ms),
    "tracer killed": (victims) => workerOf(victims).signalChildren("SIGKILL"),
    "upload damaged": ({ relay, chance }) => relay.damage.push(DAMAGE[Math.floor(chance * DAMAGE.length)]),
    "cut off": async ({ relay, ms }) => {
      relay.isCut = true;
      await sleep(ms);
      relay.isCut = false;
    },
    "cache corrupted": (victims) =>
      restartWorker(victims, "SIGKILL", async () => {
        const cache = join(victims.farm.cacheOf(victims.worker), "assets");
        for (const file of await readdir(cache).catch(() => [])) await writeFile(join(cache, file), "v 0 0 0\n");
      }),
  },
  coordinator: {
    killed: ({ farm }) => farm.coordinator.kill().then(() => farm.startCoordinator()),
    terminated: ({ farm }) => farm.coordinator.kill("SIGTERM").then(() => farm.startCoordinator()),
    frozen: ({ farm, ms }) => freeze(farm.coordinator, ms),
    "killed while compacting": async ({ farm, allowUploads, ms, chance }) => {
      const framesDone = () => farm.coordinator.log("Frame done").length;
      const [before, deadline] = [framesDone(), Date.now() + 1000 + ms];
      allowUploads(Infinity);
      while (framesDone() === before && Date.now() < deadline) await sleep(2);
      allowUploads(0);
      await sleep(30 * chance);
      await farm.coordinator.kill();
      await farm.startCoordinator();
    },
    "sums damaged": async ({ farm, chance }) => {
      const folder = join(farm.data, "sums");
      const names = await readdir(folder, { recursive: true }).catch(() => []);
      for (const name of names.filter((_, index) => (index * 0.618) % 1 < chance)) {
        await writeFile(join(folder, name), "damage".repeat(40), { flag: "r+" }).catch(() => {});
      }
    },
    "disk full": async ({ farm, ms, chance }) => {
      const pid = `--pid=${farm.coordinator.pid}`;
      execFileSync("prlimit", [pid, `--fsize=${Math.floor(chance * 400_000)}:`]);
      await sleep(ms / 2);
      execFileSync("prlimit", [pid, "--fsize=unlimited:"]);
    },
    "job interrupted": async ({ farm, job, chance }) => {
      for (const action of chance < 0.5 ? (["pause", "resume"] as const) : (["cancel", "retry"] as const)) {
        // It is refused if the job has just finished.
        await farm.client.act(job, action).catch(() => {});
      }
    },
  },
  Redis: {
    frozen: ({ farm, ms }) => freeze(farm.redis, 1.5 * ms),
    flushed: ({ farm }) => farm.redisCommand("flushall"),
    killed: async ({ farm, ms }) => {
      await farm.redis.kill();
      await sleep(ms / 2);
      await farm.startRedis();
    },
    "out of memory": async ({ farm, ms }) => {
      await farm.redisCommand("config", "set", "maxmemory", "1");
      await sleep(ms / 2);
      await farm.redisCommand("config", "set", "maxmemory", "0");
    },
  },
};

/** Those with different targets may strike at the same time. */
export const FAULTS = Object.entries(BY_TARGET).flatMap(([target, faults]) =>
  Object.entries(faults).map(([name, strike]) => ({ target, name: `${target} ${name}`, strike })),
);
