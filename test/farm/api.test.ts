import { once } from "node:events";
import { readdir, stat } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { farmEventSchema, farmStatusSchema, jobSchema, VERSION, workerSchema } from "@rayfarm/protocol";
import { connect, readToken } from "@rayfarm/protocol/node";
import { sha256, WorkerClient } from "@rayfarm/protocol/worker";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { writeScene } from "./scenes.js";
import { freePort, until } from "./service.js";
import { TestFarm } from "./test-farm.js";

const BINARY = { "content-type": "application/octet-stream" };
const JSON_TYPE = { "content-type": "application/json" };

let farm: TestFarm;
let scene: string;
let job: string;
let routes: { method: string; path: string; query: string[]; isOpen: boolean }[];

beforeAll(async () => {
  farm = await TestFarm.start({ coordinatorArgs: ["--max-upload", "64K", "--log-level", "debug"] });
  scene = await writeScene(farm);
  job = (await farm.submit(scene)).id;
  await farm.result(job);
  type Operation = { security?: []; parameters?: { in: string; name: string }[] };
  const { paths } = (await (await farm.fetch("/api/v1/openapi.json")).json()) as {
    paths: Record<string, Record<string, Operation>>;
  };
  routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { security, parameters = [] }]) => ({
      method: method.toUpperCase(),
      path,
      query: parameters.filter((parameter) => parameter.in === "query").map(({ name }) => name),
      isOpen: security !== undefined,
    })),
  );
});
afterAll(() => farm.stop());

const isWork = (path: string) => path.startsWith("/api/v1/work/") || path === "/api/v1/work";

test("every route but health and sign-in wants its own role's token", async () => {
  expect(routes.filter(({ isOpen }) => isOpen).map(({ path }) => path)).toEqual([
    "/healthz",
    "/api/v1/session",
    "/api/v1/session",
  ]);
  const hidden = ["/api/v1/openapi.json", "/queue", "/queue/api/queues"].map((path) => ({ method: "GET", path }));
  for (const { method, path } of [...routes.filter(({ isOpen }) => !isOpen), ...hidden]) {
    for (const authorization of ["", "Bearer ", `Bearer ${isWork(path) ? farm.token : farm.workerToken}`]) {
      const { status } = await farm.fetch(path.replace(/{\w+}/g, "1"), { method, headers: { authorization } });
      expect([method, path, status]).toEqual([method, path, 401]);
    }
  }
  expect((await fetch(`${farm.url}/healthz`)).status).toBe(200);
});

test("the client says whether the farm is unreachable or refused the token", async () => {
  const nowhere = connect({ url: `127.0.0.1:${await freePort()}`, token: farm.token });
  await expect(nowhere.status()).rejects.toMatchObject({ kind: "unreachable", message: /rayfarm up/ });
  await expect(connect({ url: farm.url, token: "wrong" }).status()).rejects.toMatchObject({ kind: "unauthorized" });
});

test("the sign-in cookie works for the farm's own pages only", async () => {
  const signIn = (token: string) =>
    fetch(`${farm.url}/api/v1/session`, { method: "POST", headers: JSON_TYPE, body: JSON.stringify({ token }) });
  expect((await signIn(farm.workerToken)).status).toBe(401);
  const [header] = (await signIn(farm.token)).headers.getSetCookie();
  expect(header).toMatch(/HttpOnly; SameSite=Strict/);
  expect(header).not.toContain(farm.token);

  const [cookie] = header.split(";");
  const statusOf = async (method: string, path: string, headers = {}) =>
    (await fetch(farm.url + path, { method, headers: { cookie, ...headers } })).status;
  const retry = `/api/v1/jobs/${job}/retry`;
  expect(await statusOf("GET", "/api/v1/jobs")).toBe(200);
  expect(await statusOf("GET", "/api/v1/jobs", { cookie: cookie.replace("=", "=9") })).toBe(401);
  expect(await statusOf("GET", "/api/v1/jobs", { "sec-fetch-site": "same-site" })).toBe(403);
  expect(await statusOf("POST", retry)).toBe(403);
  expect(await statusOf("POST", retry, { "x-rayfarm": "1", "sec-fetch-site": "cross-site" })).toBe(403);
  expect(await statusOf("POST", retry, { "x-rayfarm": "1", "sec-fetch-site": "same-origin" })).toBe(409);
  expect(await statusOf("POST", "/api/v1/work", { "x-rayfarm": "1" })).toBe(401);
});

test("a worker of another version, or with another test render, is refused", async () => {
  const worker = new WorkerClient(farm.url, farm.workerToken, "stranger");
  const request = { name: "old", version: VERSION, proof: sha256(""), threads: 1, memoryBytes: 1e9, tasks: [] };
  await expect(worker.join({ ...request, version: "0.0.1" })).rejects.toThrow(new RegExp(`0.0.1.*${VERSION}`));
  await expect(worker.join(request)).rejects.toThrow("test render");
  await expect(worker.spec(job)).rejects.toMatchObject({ status: 410 });
  const refused = farm.spawn(["worker", "--threads", "1"], { RAYFARM_WORKER_TOKEN: farm.token });
  expect(await refused.exited).toBe(3);
});

test("uploads are limited in size and checked against their hash", async () => {
  const upload = async (body: RequestInit["body"], query = "") =>
    (await farm.fetch(`/api/v1/assets${query}`, { method: "POST", headers: BINARY, body, duplex: "half" })).status;
  const large = new Uint8Array(100_000);
  expect(await upload(large)).toBe(413);
  expect(await upload(new Blob([large]).stream())).toBe(413);
  expect(await upload("abc", `?hash=${sha256("abd")}`)).toBe(422);
  await expect(farm.client.missingAssets([{ hash: sha256(large), bytes: large.length }])).rejects.toThrow("limit");
  const empty = { hash: sha256(""), bytes: 0 };
  expect(await farm.client.uploadAsset(() => "", empty)).toEqual(empty);
  expect(await readdir(join(farm.data, "assets"))).toHaveLength(3);
  expect(await readdir(join(farm.data, "scratch"))).toEqual([]);
});

test("a scene on the farm can name only the job's own files", async () => {
  for (const file of [join(farm.folder, "pyramid.obj"), "../pyramid.obj", `${farm.url}/pyramid.obj`]) {
    const text = JSON.stringify({ objects: [{ type: "model", file }] });
    const { id } = await farm.client.submitFile(new File([text], "../../scene.json"));
    await expect(farm.result(id)).rejects.toThrow(/failed: [^]*pyramid\.obj/);
  }
  expect(farm.coordinator.stderr).not.toContain("nothing at this address");
});

test("answers and events fit their schemas", async () => {
  farmStatusSchema.strict().parse(await farm.client.status());
  workerSchema.strict().parse((await farm.client.workers())[0]);
  expect(jobSchema.strict().parse(await farm.client.job(job))).toMatchObject({ progress: 1, framesDone: 1 });
  expect((await farm.client.jobs({ search: job.slice(0, 8), state: "done", limit: 1 })).total).toBe(1);
  const types = new Set<string>();
  for await (const event of farm.client.events({ workers: true, job })) {
    if (types.add(farmEventSchema.parse(event).type).size === 4) break;
  }
  expect([...types].slice(0, 2)).toEqual(["hello", "jobs"]);
});

test("metrics and logs tell of the work", async () => {
  const metrics = await (await farm.fetch("/metrics")).text();
  expect(metrics).toContain(`\nrayfarm_samples_total ${92 * 61 * 4}\n`);
  expect(metrics).toContain('\nrayfarm_jobs{state="done"} 1\n');
  for (const name of ["queue_depth", "bucket_seconds_count", "bucket_retries_total", "samples_per_second", "workers"]) {
    expect(metrics).toContain(`\nrayfarm_${name}`);
  }
  const [stored] = farm.coordinator.log("Bucket stored");
  expect(stored).toMatchObject({ job, frame: 1, worker: "w1", bucket: expect.stringContaining("bucket") });
});

test("OpenAPI describes the bodies of uploads", async () => {
  const { paths } = JSON.parse(await (await farm.fetch("/api/v1/openapi.json")).text());
  for (const { requestBody } of [paths["/api/v1/assets"].post, paths["/api/v1/work/{worker}/jobs/{job}/buckets"].put]) {
    expect(requestBody.content).toEqual({ [BINARY["content-type"]]: { schema: { type: "string", format: "binary" } } });
  }
});

test("names and messages lose their bidirectional controls, and keep right-to-left text", async () => {
  const controls = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069";
  const file = new File(["not a model"], `שלום${controls}.glb`);
  const named = await farm.client.submitFile(file, { name: `a${controls}b`, overrides: { seed: 1 } });
  const unnamed = await farm.client.submitFile(file);
  expect([named.name, unnamed.name]).toEqual(["ab", "שלום.glb"]);
  await expect(farm.result(unnamed.id)).rejects.toThrow("failed: שלום.glb");
  await expect(farm.client.drain(`a${controls}b`)).rejects.toThrow('no worker "ab"');
  expect(farm.coordinator.stderr).not.toMatch(/\p{Bidi_Control}/u);
});

test("a scene's warnings reach its job", async () => {
  const model = new File(["v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl oak\nf 1 2 3\n"], "plank.obj");
  const { id } = await farm.client.submitFile(model, { overrides: { width: 8, height: 8 } });
  const { warnings } = await farm.jobWhen(id, ({ state }) => state === "done");
  expect(warnings).toEqual([expect.stringContaining("oak")]);
});

test("a coordinator and its workers name the host of a rediss:// address in their TLS hello", async () => {
  const names: string[] = [];
  const server = createTlsServer({ SNICallback: (name, done) => done(new Error(String(names.push(name)))) });
  await once(server.listen(0, "localhost"), "listening");
  const redis = ["--redis", `rediss://localhost:${(server.address() as AddressInfo).port}`];
  for (const args of [
    ["coordinator", "--data", join(farm.folder, "tls"), "--port", "0"],
    ["worker", "--threads", "1"],
  ]) {
    const service = farm.spawn([...args, ...redis]);
    expect(await until("a hello", () => names[0])).toBe("localhost");
    await service.kill("SIGTERM");
    names.length = 0;
  }
  server.close();
});

test("Bull Board shows the queue and cannot change it", async () => {
  expect(await (await farm.fetch("/queue")).text()).toContain("Rayfarm queue");
  const { queues } = (await (await farm.fetch("/queue/api/queues")).json()) as { queues: { name: string }[] };
  expect(queues).toMatchObject([{ readOnlyMode: true }]);
  expect((await farm.fetch(`/queue/api/queues/${queues[0].name}/pause`, { method: "PUT" })).status).toBe(404);
});

test("a coordinator that is given no tokens makes private ones, and keeps them", async () => {
  const data = join(farm.folder, "second");
  const tokens = [];
  for (let run = 0; run < 2; run++) {
    const args = ["coordinator", "--redis", farm.redisUrl, "--data", data, "--port", "0"];
    const coordinator = farm.spawn(args, { RAYFARM_TOKEN: "", RAYFARM_WORKER_TOKEN: "" });
    await coordinator.printed("listening at http://127.0.0.1:");
    const token = await readToken(data, "user");
    await connect({ url: /http\S+/.exec(coordinator.stdout)![0], token }).status();
    expect(await coordinator.kill("SIGTERM")).toBe(0);
    expect(coordinator.stdout + coordinator.stderr).not.toContain(token);
    tokens.push(token, await readToken(data, "worker"));
  }
  expect(new Set(tokens).size).toBe(2);
  expect((await stat(join(data, "user.token"))).mode & 0o077).toBe(0);
});

test("no request makes the coordinator crash, hang or show its insides", async () => {
  const { id: worker } = (await farm.worker("w1"))!;
  const open = (await farm.submit(scene, { samples: 1_000_000, denoise: true })).id;
  await farm.jobWhen(open, ({ settings }) => settings);
  await farm.client.act(open, "pause");
  const { hash } = await farm.client.uploadAsset(() => "v 0 0 0");

  const number = fc.oneof(fc.integer({ min: -2, max: 100 }), fc.double(), fc.constantFrom(0, 1, 8, 2 ** 31, 2 ** 53));
  const word = fc.constantFrom(job, open, worker, hash, "trace", "denoise", "exr", "true", "a.obj", "../x", "\0");
  const value = fc.oneof(number, word, fc.string({ unit: "grapheme" }));
  const rect = fc.record({ x: number, y: number, width: number, height: number });
  const request = fc.record(
    {
      entry: fc.oneof(fc.constant("a.obj"), value),
      files: fc.constant([{ name: "a.obj", hash }]),
      name: value,
      frames: fc.array(number),
      region: rect,
      priority: number,
      bucket: number,
      overrides: fc.dictionary(fc.constantFrom("width", "samples", "exposure", "clip", "__proto__"), value),
    },
    { requiredKeys: ["entry", "files"] },
  );
  const body = fc.oneof(
    request.map((json) => JSON.stringify(json)),
    fc.json(),
    fc.string(),
    fc.uint8Array(),
  );

  // Well-formed uploads get furthest, so they have a round of their own.
  const side = fc.oneof(fc.integer({ min: 0, max: 100 }), fc.constantFrom(0, 8, 16, 56, 88));
  const place = fc.record({ x: side, y: side, width: side, height: side });
  const impostor = new WorkerClient(farm.url, farm.workerToken, worker);
  await fc.assert(
    fc.asyncProperty(place, fc.constantFrom("trace", "denoise"), async (rect, kind) => {
      const pixels = new Float32Array(rect.width * rect.height * 14).fill(NaN);
      await impostor.upload({ id: "x", job: open, kind, frame: 1, rect }, { pixels, ms: 1 }).catch((error: unknown) => {
        expect(error).toMatchObject({ kind: "rejected" });
      });
      expect((await farm.client.live(open, 1, { step: 3 })).done).toBe(false);
    }),
    { seed: 8, numRuns: 150 },
  );

  // The first two rightly wait, and the others would leave no worker or job to aim at.
  const skipped = /events|heartbeat|leave|drain|^DELETE .*jobs/;
  const targets = routes.filter(({ method, path }) => !skipped.test(`${method} ${path}`));

  const call = fc.constantFrom(...targets).chain(({ method, path, query }) =>
    fc.record({
      method: fc.constant(method),
      path: fc.constant(path),
      steps: fc.record({
        worker: fc.oneof(fc.constant(worker), value),
        job: fc.oneof(fc.constantFrom(job, open), value),
      }),
      step: fc.oneof(fc.constant(1), value),
      query: fc.record(Object.fromEntries(query.map((name) => [name, value])), { requiredKeys: [] }),
      headers: fc.constantFrom(JSON_TYPE, JSON_TYPE, BINARY, { "content-type": "text/plain" }),
      body,
    }),
  );
  await fc.assert(
    fc.asyncProperty(call, async ({ method, path, steps, step, query, headers, body }) => {
      const filled = path.replace(/{(\w+)}/g, (_, name: "job") => encodeURIComponent(steps[name] ?? step));
      const search = new URLSearchParams(
        Object.entries(query).map(([name, text]) => [name, String(text)] as [string, string]),
      );
      const authorization = `Bearer ${isWork(path) ? farm.workerToken : farm.token}`;
      const init = { method, headers: { ...headers, authorization }, body: method === "GET" ? undefined : body };
      const response = await farm.fetch(`${filled}?${search.toString()}`, init);
      const text = await response.text();
      expect(response.status).toBeLessThan(500);
      if (!response.ok) expect(JSON.parse(text).error).not.toMatch(/node_modules|\n\s+at /);
    }),
    { seed: 8, numRuns: 1000 },
  );
  expect(farm.coordinator.log("Request failed")).toEqual([]);
});

test("no secret is logged", () => {
  const logs = [farm.coordinator, ...farm.workers.values()].map(({ stdout, stderr }) => stdout + stderr).join();
  for (const secret of [farm.token, farm.workerToken, farm.redisPassword]) expect(logs).not.toContain(secret);
});
