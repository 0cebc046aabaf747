import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { connect, submitScene, type SubmitOptions } from "@rayfarm/protocol/node";
import { inspectScene, localSource } from "@rayfarm/scene";
import { afterAll, beforeAll, expect, test } from "vitest";
import { writeScene } from "./scenes.js";
import { until } from "./service.js";
import { TestFarm } from "./test-farm.js";

let farm: TestFarm;
let scene: string;
let hooks: string;
const posts: { path?: string; job: unknown }[] = [];
const listener = createServer((request, reply) => {
  void json(request).then((job) => {
    // The first attempt is sent elsewhere.
    reply.writeHead(posts.push({ path: request.url, job }) === 1 ? 307 : 200, { location: "/elsewhere" }).end();
  });
});

beforeAll(async () => {
  await once(listener.listen(0, "127.0.0.1"), "listening");
  hooks = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/hooks`;
  farm = await TestFarm.start({ workers: 0, coordinatorArgs: ["--allow-notify", hooks] });
  scene = await writeScene(farm);
});
afterAll(() => farm.stop().then(() => void listener.close()));

async function person(token: string) {
  const client = connect({ url: farm.url, token, patienceMs: 0 });
  const source = localSource(scene);
  const { files } = await inspectScene(source);
  return { client, submit: (options?: SubmitOptions) => submitScene(client, source, files, options) };
}

async function signIn(token: string) {
  const headers = { "content-type": "application/json" };
  const answer = await fetch(`${farm.url}/api/v1/session`, {
    method: "POST",
    headers,
    body: JSON.stringify({ token }),
  });
  const [cookie] = answer.headers.getSetCookie()[0].split(";");
  const call = (path: string, method = "GET") => fetch(`${farm.url}/api/v1${path}`, { method, headers: { cookie } });
  const isCutOff = (await call("/events")).text().then(
    () => true,
    () => true,
  );
  return { call, isCutOff };
}

test("people steer their own jobs, the farm's token steers all, and a token can be withdrawn", async () => {
  const anaToken = (await farm.run("user", "add", "Ana")).trim();
  const [ana, bo] = [await person(anaToken), await person((await farm.client.addUser("bo")).token)];
  await expect(farm.client.addUser("ana")).rejects.toThrow("already");
  await expect(farm.client.addUser("a\nb")).rejects.toThrow("letters, digits");
  const [hers, his] = [await ana.submit(), await bo.submit()];
  expect([hers.owner, his.owner, await bo.client.me()]).toEqual(["Ana", "bo", { user: "bo" }]);

  const { client } = bo;
  const forbidden = [
    () => client.act(hers.id, "cancel"),
    () => client.remove(hers.id),
    () => client.setPriority(hers.id, 1),
    () => client.addUser("cy"),
    () => client.removeUser("Ana"),
    () => client.users(),
    () => client.drain("w"),
  ];
  for (const call of forbidden) await expect(call()).rejects.toMatchObject({ status: 403 });
  expect((await ana.client.act(hers.id, "pause")).state).toBe("paused");
  expect((await farm.client.act(his.id, "cancel")).state).toBe("cancelled");

  const window = await signIn(anaToken);
  await farm.run("user", "remove", "ana");
  await window.isCutOff;
  expect((await window.call("/jobs")).status).toBe(401);
  await expect(ana.client.jobs()).rejects.toMatchObject({ status: 401 });
  expect(await farm.client.users()).toEqual([{ name: "bo", createdAt: expect.any(Number) }]);
});

test("signing out ends that sign-in for good, and no other", async () => {
  const [leaving, staying] = [await signIn(farm.token), await signIn(farm.token)];
  await leaving.call("/session", "DELETE");
  await leaving.isCutOff;
  const statuses = async () => [(await leaving.call("/jobs")).status, (await staying.call("/jobs")).status];
  expect(await statuses()).toEqual([401, 200]);
  await farm.coordinator.kill();
  await farm.startCoordinator();
  await until("an answer", () => statuses().catch(() => false));
  expect(await statuses()).toEqual([401, 200]);
});

test("a job that ends is posted only where the operator allows, and no redirect is followed", async () => {
  for (const notify of [
    `${hooks}-other`,
    `${hooks}/../other`,
    `${hooks}/..%2Fother`,
    hooks.replace("//", "//a:b@"),
    "x",
  ]) {
    await expect(farm.submit(scene, {}, { notify })).rejects.toThrow("--allow-notify");
  }
  const { id } = await farm.submit(scene, {}, { notify: `${hooks}/a?b=1` });
  await farm.client.act(id, "cancel");
  await until("a second attempt", () => posts.length === 2);
  const post = { path: "/hooks/a?b=1", job: { id, state: "cancelled" } };
  expect(posts).toMatchObject([post, post]);
});
