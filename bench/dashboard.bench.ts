import { setPriority } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { launchBrowser, signIn } from "../test/dashboard/browser.js";
import { until } from "../test/farm/service.js";
import { TestFarm } from "../test/farm/test-farm.js";
import type { Benchmark } from "./benchmark.js";
import { isDone, quantile, reach, report, seconds, withFarm } from "./farm/figures.js";
import { startSimulatedWorkers } from "./farm/simulated-workers.js";

const SCENE = resolve(import.meta.dirname, "../examples/showcase.yaml");
const WIDE = { width: 4096, height: 2048 };
const LOWEST_PRIORITY = 19;

/** Fills the farm with jobs, four in five of them done, and sets all workers on one more. Gives that one's id. */
async function crowd(farm: TestFarm, jobs: number, workers: number): Promise<string> {
  const { hash } = await farm.client.uploadAsset(() => "{}");
  const create = (seed: number, size: typeof WIDE, priority: number): Promise<{ id: string }> => {
    const spec = { entry: "shot.json", files: [{ name: "shot.json", hash }], overrides: { ...size, seed } };
    return farm.client.createJob({ ...spec, name: `shot-${seed}`, priority, bucket: 32 });
  };
  const done = 0.8 * jobs;
  await startSimulatedWorkers(farm, 8, 0);
  for (let seed = 1; seed <= done; seed++) await create(seed, { width: 32, height: 20 }, 50);
  await until("the small jobs", async () => (await farm.client.status()).jobs.done === done, 600_000);
  for (const { id } of await farm.client.workers()) await farm.client.drain(id);
  await until("the fast workers to leave", async () => (await farm.client.status()).load.workers === 0);

  await startSimulatedWorkers(farm, workers, 5000);
  const { id } = await create(0, WIDE, 90);
  await farm.jobWhen(id, (job) => job.settings);
  await farm.client.act(id, "pause");
  for (let seed = done + 1; seed < jobs; seed++) await farm.client.act((await create(seed, WIDE, 10)).id, "pause");
  await farm.client.act(id, "resume");
  await farm.jobWhen(id, (job) => job.progress > 0);
  return id;
}

/** Looked for on every frame, where a locator would look ever less often. */
const isOnPage = (selector: string): boolean => document.querySelector(selector) !== null;

/** From asking for the page, with nothing cached, until a list is drawn and has answered a search. */
async function timeToUse(browser: Browser, farm: TestFarm, view: string, row: string): Promise<number> {
  const context = await browser.newContext();
  await context.request.post(`${farm.url}/api/v1/session`, { data: { token: farm.token } });
  const page = await context.newPage();
  const time = await seconds(async () => {
    await page.goto(`${farm.url}/#/${view}`, { waitUntil: "commit" });
    await page.waitForFunction(isOnPage, row);
    await page.keyboard.press("/");
    await page.keyboard.insertText("no such name");
    await page.waitForFunction(isOnPage, ".empty");
  });
  await context.close();
  return time;
}

/** For each bucket, the milliseconds from the coordinator's log line to the browser's next frame after painting it. */
async function bucketDelays(page: Page, farm: TestFarm, id: string, spanMs: number): Promise<number[]> {
  await page.addInitScript(`
    window.shownAt = {};
    const { putImageData } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.putImageData = function (image, x, y) {
      putImageData.call(this, image, x, y);
      const step = ${WIDE.width} / this.canvas.width;
      requestAnimationFrame(() => (shownAt[x * step + "-" + y * step] ??= Date.now()));
    };`);
  await signIn(page, farm);
  await page.goto(`${farm.url}/#/jobs/${id}`);
  await until("the first bucket", () => page.evaluate("Object.keys(shownAt).length"));
  const start = Date.now();
  await sleep(spanMs + 2000);
  const shownAt = await page.evaluate<Record<string, number>>("shownAt");
  return farm.coordinator
    .log("Bucket stored")
    .filter(({ job, time }) => job === id && Number(time) > start && Number(time) < start + spanMs)
    .map(({ bucket, time }) => (shownAt[String(bucket).split("-").slice(3, 5).join("-")] ?? Infinity) - Number(time));
}

async function onCrowdedFarm(browser: Browser, quick: boolean): Promise<void> {
  const [jobs, workers] = quick ? [100, 30] : [5000, 1000];
  const farm = await TestFarm.start({ workers: 0, coordinatorArgs: ["--log-level", "debug"] });
  try {
    const id = await crowd(farm, jobs, workers);
    const page = await browser.newPage();
    const delays = await bucketDelays(page, farm, id, quick ? 4000 : 10_000);
    await page.close();
    const [median, most] = [0.5, 0.99].map((share) => quantile(delays, share));
    report(`each of ${delays.length} finished buckets shows in`, `median ${median} ms, 99% ${most} ms`, "500 ms");

    for (const [view, row] of Object.entries({ queue: ".card", workers: "tbody tr" })) {
      const times: number[] = [];
      while (times.length < (quick ? 1 : 5)) times.push(await timeToUse(browser, farm, view, row));
      report(`${jobs} jobs, ${workers} workers: ${view} usable in`, `${quantile(times, 0.5).toFixed(2)} s`, "1 s");
    }
  } finally {
    await farm.stop();
  }
}

/** Viewers have machines of their own, so here their browser gets only the time that the farm leaves. */
async function yieldProcessors(browser: Browser): Promise<void> {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  for (const { id } of processInfo) setPriority(id, LOWEST_PRIORITY);
}

async function withTenPages(browser: Browser, farm: TestFarm, quick: boolean): Promise<void> {
  let seed = 0;
  const render = async (pages: Page[], samples: number): Promise<number> => {
    const size = quick ? { width: 320, height: 180 } : { width: 1280, height: 720 };
    const { id } = await farm.submit(SCENE, { ...size, samples, seed: ++seed });
    const views = [`jobs/${id}`, `jobs/${id}`, `jobs/${id}`, "", "workers"];
    await Promise.all(pages.map((page, index) => page.goto(`${farm.url}/#/${views[index % views.length]}`)));
    const { createdAt, endedAt } = await reach(farm, id, isDone);
    return (Number(endedAt) - createdAt) / 1000;
  };
  const samples = quick ? 2 : Math.ceil((4 * 20) / (await render([], 4)));
  const times = { alone: [] as number[], watched: [] as number[] };
  for (let round = 0; round < (quick ? 1 : 3); round++) {
    times.alone.push(await render([], samples));
    const pages = await Promise.all(Array.from({ length: 10 }, () => browser.newPage()));
    await Promise.all(pages.map((page) => signIn(page, farm)));
    await yieldProcessors(browser);
    times.watched.push(await render(pages, samples));
    await Promise.all(pages.map((page) => page.close()));
  }
  const [alone, watched] = Object.values(times).map((values) => quantile(values, 0.5));
  const slowdown = `${(100 * (watched / alone - 1)).toFixed(1)}% (${alone.toFixed(2)} s to ${watched.toFixed(2)} s)`;
  report("ten open pages slow a render by", slowdown, "2%");
}

export default {
  description: "the page on a crowded farm, and what ten pages cost a render. Argument: crowd or pages, for one alone",
  async run({ quick, args: [part] }) {
    const browser = await launchBrowser();
    try {
      if (part !== "pages") await onCrowdedFarm(browser, quick);
      if (part !== "crowd") await withFarm(1, (farm) => withTenPages(browser, farm, quick));
    } finally {
      await browser.close();
    }
  },
} satisfies Benchmark;
