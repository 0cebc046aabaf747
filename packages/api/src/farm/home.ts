// What this user's machine remembers about its own farm.
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { DEFAULT_URL, readToken, type Role } from "@rayfarm/protocol/node";
import { homePath } from "@rayfarm/scene/home";
import { ignoreMissing } from "../errors.js";

export const TOKEN_VARIABLES = { user: "RAYFARM_TOKEN", worker: "RAYFARM_WORKER_TOKEN" } as const;

const LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "[::1]"];

export function farmUrl(): string {
  return process.env.RAYFARM_URL || DEFAULT_URL;
}

/** Lets this user's commands into the farm at `url`. Gives the function that undoes it. */
export async function publishTokens(url: string, tokens: Record<Role, string>): Promise<() => Promise<void>> {
  const path = tokensPath(new URL(url).port);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(path, JSON.stringify({ url, ...tokens }), { mode: 0o600 });
  return () => rm(path, { force: true });
}

/** The token of the farm at `url`, if that runs on this machine. Another machine is never sent it. */
export async function localToken(role: Role, url = farmUrl()): Promise<string | undefined> {
  const [, host, port] = /^(?:https?:\/\/)?([^/]+):(\d+)\/*$/i.exec(url.trim().toLowerCase()) ?? [];
  if (port === undefined) return undefined;
  const text = await readFile(tokensPath(port), "utf8").catch(ignoreMissing);
  const published = text ? (JSON.parse(text) as Record<Role | "url", string>) : undefined;
  if (published && host === new URL(published.url).hostname) return published[role];
  return LOOPBACK_HOSTS.includes(host) ? (published?.[role] ?? readToken(homePath("data"), role)) : undefined;
}

export async function findToken(role: Role, url = farmUrl()): Promise<string | undefined> {
  return process.env[TOKEN_VARIABLES[role]] || localToken(role, url);
}

function tokensPath(port: string): string {
  return homePath("running", `${port}.json`);
}
