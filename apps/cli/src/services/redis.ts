import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createConnection, createServer, type AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { codeOf, UsageError } from "@rayfarm/api/errors";
import { Child } from "./child.js";

const START_DEADLINE_MS = 20_000;

/** A private Redis on a free port. It saves nothing, since the coordinator can rebuild its queue. */
export async function startRedis(host: string): Promise<{ url: string; stop(): Promise<void> }> {
  await promisify(execFile)("redis-server", ["--version"]).catch((cause: unknown) => {
    const fix = "Install it (apt install redis-server or brew install redis), or use docker compose.";
    throw new UsageError(`A farm needs redis-server, which is not on PATH. ${fix}`, { cause });
  });
  const { address, port } = await freeAddress(host);
  const password = randomBytes(24).toString("hex");
  const settings = [
    `bind ${address}`,
    `port ${port}`,
    `requirepass ${password}`,
    'save ""',
    "maxmemory-policy noeviction",
  ];
  const child = new Child("Redis", "redis-thread.js", [], { RAYFARM_REDIS_SETTINGS: settings.join("\n") });

  const local = { "0.0.0.0": "127.0.0.1", "::": "::1" }[address] ?? address;
  const deadline = Date.now() + START_DEADLINE_MS;
  while (!(await isListening(local, port))) {
    if (Date.now() > deadline) throw await child.stop().then(() => new Error("redis-server did not start."));
    await sleep(20);
  }
  return {
    url: `redis://:${password}@${local.includes(":") ? `[${local}]` : local}:${port}`,
    stop: () => child.stop(),
  };
}

async function freeAddress(host: string): Promise<AddressInfo> {
  const server = createServer().listen(0, host);
  await once(server, "listening").catch((cause: unknown) => {
    throw new UsageError(`Cannot listen on ${host} (${codeOf(cause)}). Give --host an address of this machine.`);
  });
  const address = server.address() as AddressInfo;
  await once(server.close(), "close");
  return address;
}

async function isListening(host: string, port: number): Promise<boolean> {
  const socket = createConnection({ host, port });
  return once(socket, "connect")
    .then(Boolean, () => false)
    .finally(() => socket.destroy());
}
