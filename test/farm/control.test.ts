import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FaultyFarm } from "./faulty-farm.js";
import { until } from "./service.js";

const rig = FaultyFarm.forFile({ coordinatorArgs: ["--bucket-time", "0.2"] });

/** Far more than any test waits for. */
const ENDLESS = { width: 2048, height: 2048, samples: 1024 };

const isIdle = async () => (await rig.farm.worker("a"))?.state === "idle";

/** Keeps the worker away meanwhile: it could start a queued job before the answer that says "queued" is written. */
async function withoutWorker(steps: () => Promise<void>): Promise<void> {
  rig.relay("a").isCut = true;
  await steps().finally(() => (rig.relay("a").isCut = false));
}

test("a paused job keeps its buckets, says why it waits, and resumes", async () => {
  const { client } = rig.farm;
  const job = await rig.midJob();
  const paused = await client.act(job, "pause");
  expect(paused).toMatchObject({ state: "paused", waiting: "It is paused.", workers: 0 });
  expect(paused.progress).toBeGreaterThan(0);
  await until("the worker to drop its uploads", () => rig.relay("a").uploadsWaiting === 0);
  rig.allowUploads(Infinity);
  await withoutWorker(async () => {
    expect(await client.act(job, "resume")).toMatchObject({ state: "queued", progress: paused.progress });
  });
  await rig.expectLocalBytes(job);
  await expect(client.act(job, "pause")).rejects.toThrow("its state is done");
});

test("a cancelled job goes on from where it was when it is retried, or submitted again", async () => {
  const { client } = rig.farm;
  const job = await rig.midJob();
  await withoutWorker(async () => {
    const { progress } = await client.act(job, "cancel");
    expect(await client.act(job, "retry")).toMatchObject({ state: "queued", progress });
    await client.act(job, "cancel");
    expect(await rig.farm.submit(rig.scene)).toMatchObject({ id: job, state: "queued", progress });
  });
  rig.allowUploads(Infinity);
  await rig.expectLocalBytes(job);
});

test("cancelling ends a bucket that would take hours", async () => {
  const { id } = await rig.farm.submit(rig.scene, { ...ENDLESS, samples: 100_000 }, { bucket: 512 });
  await until("the bucket", async () => (await rig.farm.worker("a"))?.task?.kind === "trace");
  await rig.farm.client.act(id.slice(0, 6), "cancel");
  await rig.expectLocalBytes((await rig.farm.submit(rig.scene)).id);
  await until("the worker to rest", isIdle);
});

test("a small job passes a huge one, each scene is loaded once, and priority beats both", async () => {
  const { farm } = rig;
  const huge = await farm.submit(rig.scene, ENDLESS);
  await farm.jobWhen(huge.id, ({ progress }) => progress > 0);
  const small = await farm.submit(rig.scene, {}, { bucket: 32 });
  await rig.expectLocalBytes(small.id);
  expect(
    rig
      .worker("a")
      .log("Loading a scene")
      .filter(({ job }) => job === huge.id),
  ).toHaveLength(1);

  const low = await farm.submit(rig.scene, { seed: 1 }, { priority: 10 });
  await farm.jobWhen(low.id, ({ waiting }) => waiting?.includes("higher priority"));
  expect((await farm.client.jobs()).jobs.map(({ id }) => id)).toEqual([huge.id, low.id, small.id]);
  await farm.client.setPriority(low.id, 90);
  await farm.result(low.id);
  expect(await farm.client.job(huge.id)).toMatchObject({ state: "rendering", secondsLeft: expect.any(Number) });
});

test("the same scene gives the same job, files are sent once, and removing the jobs frees the disk", async () => {
  const { farm } = rig;
  const sent: number[] = [];
  const submit = (seed?: number) => farm.submit(rig.scene, { seed }, { onUpload: (bytes) => sent.push(bytes) });
  const first = await submit();
  await farm.result(first.id);
  expect(sent.splice(0)).toHaveLength(2);
  expect(await submit()).toMatchObject({ id: first.id, state: "done" });
  const other = await submit(7);
  expect(other.id).not.toBe(first.id);
  expect(sent).toEqual([]);

  await farm.client.remove(first.id);
  expect(await readdir(join(farm.data, "assets"))).toHaveLength(2);
  await farm.result(other.id);
  await farm.client.remove(other.id);
  for (const folder of ["assets", "jobs", "scratch"]) expect(await readdir(join(farm.data, folder))).toEqual([]);
});

test("a scene that cannot render fails its own job with the reason, and no other", async () => {
  const { client } = rig.farm;
  const good = await rig.farm.submit(rig.scene);
  const bad = await client.submitFile(new File(["glTF, but not really"], "broken.glb"));
  const cropped = await rig.farm.submit(rig.scene, {}, { region: { x: 90, y: 0, width: 8, height: 8 } });
  await expect(rig.farm.result(bad.id)).rejects.toThrow(/failed: broken\.glb/);
  expect((await client.job(bad.id)).canRetry).toBe(false);
  await expect(rig.farm.result(cropped.id)).rejects.toThrow("92x61");
  await rig.expectLocalBytes(good.id);
  expect((await rig.farm.worker("a"))?.problem).toBeNull();
});

test("a job that crashes the tracer every time fails, and the worker stays in service", async () => {
  const { farm } = rig;
  const { id } = await farm.submit(rig.scene, { width: 512, height: 512, samples: 100_000 }, { bucket: 512 });
  let killedAt = 0;
  const failed = await farm.jobWhen(id, async ({ state }) => {
    const task = (await farm.worker("a"))?.task;
    const isNew = task?.kind === "trace" && task.since > killedAt;
    if (isNew && rig.worker("a").signalChildren("SIGKILL")) killedAt = task.since;
    return state === "failed";
  });
  expect(failed.error).toMatch(/Gave up on frame 1 .* SIGKILL/);
  await rig.expectLocalBytes((await farm.submit(rig.scene)).id);
});
