import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { launchBrowser, signIn } from "../test/dashboard/browser.js";
import { until } from "../test/farm/service.js";
import { TestFarm } from "../test/farm/test-farm.js";
import type { Benchmark } from "./benchmark.js";
import { isDone, quantile, reach, report, seconds, withFarm } from "./farm/figures.js";
import { startSimulatedWorkers } from "./farm/simulated-workers.js";
import { usageOf } from "./farm/usage.js";

const SCENE = resolve(import.meta.dirname, "../examples/showcase.yaml");
const SETTLING_MS = 3000;
const WIDE = { width: 4096, height: 2048 };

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

function pin(pids: number[], core: number): void {
  for (const pid of pids) spawnSync("taskset", ["--all-tasks", "--cpu-list", "--pid", String(core), String(pid)]);
}

/**
 * Viewers and workers have machines of their own, so the worker gets a core that nothing else here may use. A low
 * priority would not keep the browser off it: Linux shares time between sessions first, and the browser has its own.
 */
async function partCores(browser: Browser, farm: TestFarm): Promise<void> {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  pin([process.pid, farm.coordinator.pid, farm.redis.pid, ...processInfo.map(({ id }) => id)], 0);
  for (const worker of farm.workers.values()) pin([worker.pid, ...worker.children()], 1);
}

/** A render's time, and how many cores the coordinator kept busy meanwhile. */
interface Cost {
  wallSeconds: number;
  cores: number;
}

async function withTenPages(browser: Browser, farm: TestFarm, quick: boolean): Promise<void> {
  let seed = 0;
  const render = async (pages: Page[], samples: number): Promise<Cost> => {
    const before = usageOf(farm.coordinator).cpuSeconds;
    const size = quick ? { width: 320, height: 180 } : { width: 1280, height: 720 };
    const { id } = await farm.submit(SCENE, { ...size, samples, seed: ++seed });
    const views = [`jobs/${id}`, `jobs/${id}`, `jobs/${id}`, "", "workers"];
    await Promise.all(pages.map((page, index) => page.goto(`${farm.url}/#/${views[index % views.length]}`)));
    const { createdAt, endedAt } = await reach(farm, id, isDone);
    const wallSeconds = (Number(endedAt) - createdAt) / 1000;
    return { wallSeconds, cores: (usageOf(farm.coordinator).cpuSeconds - before) / wallSeconds };
  };
  const samples = quick ? 2 : Math.ceil((4 * 20) / (await render([], 4)).wallSeconds);
  // The tabs stay, so that starting their processes and holding their memory count on neither side.
  const pages = await Promise.all(Array.from({ length: 10 }, () => browser.newPage()));
  const turnTo = async (open: (page: Page) => Promise<unknown>): Promise<void> => {
    await Promise.all(pages.map(open));
    await sleep(SETTLING_MS);
    await partCores(browser, farm);
  };
  const times = { alone: [] as Cost[], watched: [] as Cost[] };
  for (let round = 0; round < (quick ? 1 : 3); round++) {
    await turnTo((page) => signIn(page, farm));
    times.watched.push(await render(pages, samples));
    await turnTo((page) => page.goto("about:blank"));
    times.alone.push(await render([], samples));
  }
  const medians = (key: keyof Cost): number[] =>
    Object.values(times).map((costs) =>
      quantile(
        costs.map((cost) => cost[key]),
        0.5,
      ),
    );
  const [alone, watched] = medians("wallSeconds");
  const slowdown = `${(100 * (watched / alone - 1)).toFixed(1)}% (${alone.toFixed(2)} s to ${watched.toFixed(2)} s)`;
  report("ten open pages slow a render by", slowdown, "2%");
  report(
    "the coordinator's cores, without and with them",
    medians("cores")
      .map((cores) => cores.toFixed(3))
      .join(" and "),
  );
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
