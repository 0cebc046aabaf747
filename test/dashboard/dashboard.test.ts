import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Browser, BrowserContext, Page } from "playwright-core";
import { PNG } from "pngjs";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { glb, torus } from "../cli/models.js";
import { Relay } from "../farm/relay.js";
import { writeScene } from "../farm/scenes.js";
import { until } from "../farm/service.js";
import { TestFarm } from "../farm/test-farm.js";
import { launchBrowser, shownPixels, signIn } from "./browser.js";

const PATIENCE_MS = 40_000;

/** Twelve buckets. */
const SIZE = { width: 64, height: 48 };
const BUCKET = 16;

let farm: TestFarm;
let relay: Relay;
let browser: Browser;
let context: BrowserContext;
let page: Page;
let scene: string;
let seed = 0;

/** Script errors, breaches of the content policy, pop-ups, and requests to other hosts. */
let mishaps: string[];

beforeAll(async () => {
  [farm, browser] = await Promise.all([TestFarm.start({ workers: 0 }), launchBrowser()]);
  relay = await Relay.start(farm.url);
  await farm.startWorker({ name: "easel", url: relay.url });
  scene = await writeScene(farm);
  context = await browser.newContext({ reducedMotion: "reduce", viewport: { width: 1100, height: 700 } });
  context.setDefaultTimeout(PATIENCE_MS);
});

afterAll(async () => {
  relay?.close();
  await Promise.all([browser?.close(), farm?.stop()]);
});

beforeEach(async () => {
  mishaps = [];
  page = await context.newPage();
  page.on("pageerror", (error) => mishaps.push(error.message));
  page.on("dialog", (dialog) => mishaps.push(dialog.message()));
  page.on("console", (line) => line.text().includes("Content Security Policy") && mishaps.push(line.text()));
  page.on("request", (request) => request.url().startsWith(farm.url) || mishaps.push(request.url()));
  await signIn(page, farm);
});

afterEach(async () => {
  await page.close();
  for (const { id } of (await farm.client.jobs()).jobs) await farm.client.remove(id);
  relay.uploadsAllowed = Infinity;
  expect(mishaps).toEqual([]);
});

const eventually = <T>(look: () => T | Promise<T>) => expect.poll(look, { timeout: PATIENCE_MS });
const button = (name: string) => page.getByRole("button", { name, exact: true });
const shows = (text: string | RegExp) => page.getByText(text).first().waitFor();
const hasState = (state: string) => page.locator(".badge", { hasText: state }).waitFor();
const names = () => page.locator(".card h3").allTextContents();
const paintedPixels = async () => (await shownPixels(page)).rgba.filter((value, i) => i % 4 === 3 && value > 0).length;
const pixelsOf = (png: Buffer) => [...PNG.sync.read(png).data];

/** A job that stops after this many buckets, until the relay lets more through. */
async function heldJob(buckets: number, options = {}, overrides = {}) {
  relay.uploadsAllowed = buckets;
  return farm.submit(scene, { ...SIZE, seed: ++seed, ...overrides }, { bucket: BUCKET, ...options });
}

const open = (id: string) => page.goto(`${farm.url}/#/jobs/${id}`);

async function drop(name: string, bytes: Uint8Array) {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(file.bytes)], file.name));
      return transfer;
    },
    { name, bytes: [...bytes] },
  );
  await page.dispatchEvent("main", "dragenter", { dataTransfer });
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

async function download(name: string) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name, exact: true }).click(),
  ]);
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}

describe("signing in", () => {
  test("the link leaves no token behind, and the form takes only the user token", async () => {
    await shows("Nothing to render yet");
    expect(page.url()).toBe(`${farm.url}/#/`);
    expect(JSON.stringify(await context.storageState())).not.toContain(farm.token);

    await button("Sign out").click();
    await page.getByLabel("User token").fill(farm.workerToken);
    await page.keyboard.press("Enter");
    await shows("That is not this farm's user token.");
    await page.getByLabel("User token").fill(` ${farm.token} `);
    await page.keyboard.press("Enter");
    await shows("Nothing to render yet");
  });

  test("a site on another port can neither act nor look through the signed-in browser", async () => {
    const { id } = await heldJob(1);
    await farm.jobWhen(id, (job) => job.progress > 0);
    const job = `${farm.url}/api/v1/jobs/${id}`;
    const site = createServer((_request, reply) => {
      reply
        .setHeader("content-type", "text/html")
        .end(`<form method="post" action="${job}/cancel"><button>Go</button>`);
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    const other = await context.newPage();
    try {
      await other.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
      const outcomes = await other.evaluate(async (job) => {
        const credentials = "include";
        const tries = await Promise.allSettled([
          fetch(job, { credentials }),
          fetch(job, { credentials, method: "DELETE" }),
          fetch(`${job}/cancel`, { credentials, method: "POST", headers: { "x-rayfarm": "1" } }),
          fetch(`${job}/cancel`, { credentials, method: "POST", mode: "no-cors" }),
          Object.assign(new Image(), { src: `${job}/thumbnail` }).decode(),
        ]);
        return tries.map(({ status }) => status);
      }, job);
      expect(outcomes).toEqual(Array(5).fill("rejected"));
      await other.click("button");
      await other.getByText("Only the farm's own pages may use its sign-in.").waitFor();
    } finally {
      await other.close();
      site.close();
    }
    expect((await farm.client.job(id)).state).toBe("rendering");
    await button("Cancel").click();
    await hasState("Cancelled");
  });
});

describe("submitting", () => {
  test("a chosen GLB is rendered with the dialog's settings", async () => {
    relay.uploadsAllowed = 0;
    await page.keyboard.press("n");
    await page.getByLabel("Size").selectOption("640 × 360");
    await page.getByLabel("Background").selectOption("Transparent");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Choose a file…").click()]);
    await chooser.setFiles(await farm.write("ring.glb", await glb(torus(50))));
    await page.getByRole("heading", { name: "ring.glb" }).waitFor();
    await shows("640 × 360");
    const [{ settings }] = (await farm.client.jobs()).jobs;
    expect(settings?.render).toMatchObject({ width: 640, height: 360, transparent: true });
  });

  test("a dropped GLB is rendered, over a coarse preview", async () => {
    relay.uploadsAllowed = 0;
    await drop("Ring.GLB", await glb(torus(50)));
    const alphaOfPreview = () =>
      page.locator(".underlay img").evaluate((image: HTMLImageElement) => {
        const context = new OffscreenCanvas(1, 1).getContext("2d")!;
        context.drawImage(image, 0, 0);
        return context.getImageData(0, 0, 1, 1).data[3];
      });
    await page.locator(".underlay img[data-state=loaded]").waitFor();
    relay.uploadsAllowed = 4;
    await eventually(alphaOfPreview).toBe(255);
    expect((await farm.client.jobs()).jobs[0].progress).toBeLessThan(1);
  });

  test("a file that cannot be rendered gets the reason", async () => {
    await drop("notes.pdf", Buffer.from("%PDF"));
    await shows("notes.pdf is not a model or a scene file.");
    await drop("short.glb", (await glb(torus(50))).subarray(0, 100));
    await hasState("Failed");
    await shows(/short\.glb: .*cut short/);
  });
});

describe("a job", () => {
  test("fills in bucket by bucket, and shows and downloads the pixels of a local render", async () => {
    const { id } = await heldJob(0);
    await open(id);
    await eventually(() => page.locator("path.running").first().getAttribute("d")).toContain("h16v16");
    expect(await paintedPixels()).toBe(0);
    relay.uploadsAllowed = 3;
    await eventually(paintedPixels).toBe(3 * BUCKET * BUCKET);
    await eventually(() => page.title()).toBe("25% scene.json · Rayfarm");
    relay.uploadsAllowed = Infinity;

    await farm.run("render", scene, "--size", "64x48", "--seed", String(seed), "-o", "local.png", "-o", "local.exr");
    const png = await farm.read("local.png");
    await eventually(async () => (await shownPixels(page)).rgba).toEqual(pixelsOf(png));
    expect(await download("PNG")).toEqual({ name: "scene.png", bytes: png });
    expect(await download("EXR")).toEqual({ name: "scene.exr", bytes: await farm.read("local.exr") });

    await button("Workers").click();
    await shows("easel 100%");
    await button("Cost").click();
    await page.locator(".stage").hover();
    await shows(/easel · 16 × 16 in/);
  });

  test("can be steered by keyboard", async () => {
    const { id } = await heldJob(1);
    await open(id);
    await button("Pause").press("Enter");
    await hasState("Paused");
    await page.keyboard.press("Enter");
    await hasState("Rendering");
    await page.getByLabel("Priority").press("End");
    await farm.jobWhen(id, (job) => job.priority === 100);
    await button("Cancel").press("Enter");
    await hasState("Cancelled");
    relay.uploadsAllowed = Infinity;
    await button("Retry").press("Enter");
    await hasState("Done");

    await button("Remove").press("Enter");
    await page.getByRole("dialog").press("Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    expect((await farm.client.jobs()).total).toBe(1);
    await button("Remove").press("Enter");
    await page.getByRole("dialog").getByRole("button", { name: "Remove" }).press("Enter");
    await shows("Nothing to render yet");
    await open(id);
    await shows("This job is not here");
  });

  test("zooms about the pointer, pans, and fetches finer pixels for a closer look", async () => {
    const { id } = await heldJob(1, {}, { width: 3200, height: 2000, samples: 1 });
    await open(id);
    const canvasWidth = () => page.locator(".stage canvas").getAttribute("width");
    await eventually(canvasWidth).toBe("800");
    const stage = async () => (await page.locator(".stage").boundingBox())!;
    const fitted = await stage();
    const [x, y] = [Math.round(fitted.x + fitted.width / 3), Math.round(fitted.y + fitted.height / 2)];
    await page.mouse.dblclick(x, y);
    await eventually(canvasWidth).toBe("1600");
    const near = await stage();
    expect(near.width).toBeCloseTo(2 * fitted.width, 0);
    expect(x - near.x).toBeCloseTo(2 * (x - fitted.x), 0);

    await page.mouse.down();
    await page.mouse.move(x - 50, y);
    await page.mouse.up();
    await eventually(async () => (await stage()).x).toBeCloseTo(near.x - 50, 0);
    await page.keyboard.press("0");
    await eventually(stage).toEqual(fitted);
  });

  test("of several frames plays, steps, and downloads the frame on show", async () => {
    const { id } = await heldJob(Infinity, { frames: [2, 4, 8], bucket: 64 });
    await open(id);
    await hasState("Done");
    await button("Frame 4").click();
    await page.keyboard.press(".");
    const png = await farm.result(id, { frame: 8, format: "png" });
    await eventually(async () => (await shownPixels(page)).rgba).toEqual(pixelsOf(png));
    await shows("Download frame 8");
    expect(await download("PNG")).toEqual({ name: "scene-0008.png", bytes: png });

    await button("Play").click();
    for (const frame of [2, 4]) {
      await page.waitForFunction(
        (text) => document.querySelector(".frame-number")!.textContent === text,
        `Frame ${frame}`,
      );
    }
    await button("Stop playing").click();
    await eventually(() => page.url()).toMatch(/frame=\d$/);
  });
});

describe("the queue", () => {
  test("sorts, filters and searches as jobs change, and says why one waits", async () => {
    const first = await heldJob(0, { name: "first" });
    await until("the worker to be full", () => relay.uploadsWaiting === 3);
    const second = await heldJob(0, { name: "second", priority: 10 });
    await eventually(names).toEqual(["first", "second"]);
    await shows("Jobs of a higher priority come first.");
    await farm.client.setPriority(second.id, 90);
    await eventually(names).toEqual(["second", "first"]);

    await page.keyboard.press("/");
    await page.keyboard.type("SEC");
    await eventually(names).toEqual(["second"]);
    await page.getByRole("searchbox").clear();
    await farm.client.act(first.id, "pause");
    await button("Paused 1").click();
    await eventually(names).toEqual(["first"]);
    await button("Resume").click();
    await shows("No jobs match");
  });

  test("shows an animation's unfinished frame over the one before", async () => {
    const { id } = await heldJob(1, { frames: [1, 2], bucket: 64 });
    await farm.jobWhen(id, (job) => job.framesDone === 1);
    const ghost = page.locator(".card .ghost img[data-state=loaded]");
    expect(await ghost.getAttribute("src")).toContain("frame=1");
  });

  test("holds one page of a long queue", async () => {
    await page.goto("about:blank");
    for (let count = 0; count < 62; count++) await heldJob(0);
    await page.goto(farm.url);
    await shows("1–60 of 62");
    expect(await names()).toHaveLength(60);
    await button("Next page").click();
    await eventually(names).toHaveLength(2);
  });

  test("shows a job named <script> as text in every view, and each view fits a phone", async () => {
    const name = `<script>alert(1)</script><img src=x onerror=alert(2)>${"long".repeat(30)}`;
    const { id } = await heldJob(1, { name });
    await page.setViewportSize({ width: 360, height: 700 });
    for (const view of ["", `jobs/${id}`, "workers"]) {
      await page.goto(`${farm.url}/#/${view}`);
      await page.locator(view === "" ? "h3" : view === "workers" ? "td" : "h1", { hasText: name }).waitFor();
      expect(await page.locator("body script, img[onerror]").count()).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    }
  });
});

describe("the farm", () => {
  test("the page picks up again after the coordinator is killed", async () => {
    const { id } = await heldJob(3);
    await open(id);
    await eventually(paintedPixels).toBe(3 * BUCKET * BUCKET);
    await farm.coordinator.kill();
    await shows("The coordinator does not answer.");
    await farm.startCoordinator();
    relay.uploadsAllowed = Infinity;
    await hasState("Done");
    const png = await farm.result(id, { format: "png" });
    await eventually(async () => (await shownPixels(page)).rgba).toEqual(pixelsOf(png));
    expect(await page.locator(".banner").count()).toBe(0);
  });

  test("a hidden tab holds no stream, and catches up when it is shown", async () => {
    const setHidden = (value: boolean) =>
      page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, value);
    const streamEnded = page.waitForEvent("requestfailed", (request) => request.url().includes("/events"));
    await setHidden(true);
    await streamEnded;
    await heldJob(0, { name: "meanwhile" });
    await setHidden(false);
    await eventually(names).toEqual(["meanwhile"]);
  });

  test("a worker shows as it joins, and can be drained", async () => {
    await page.keyboard.press("w");
    await page.getByRole("img", { name: /^Throughput/ }).waitFor();
    const worker = await farm.startWorker({ name: "spare" });
    await button("Drain spare").click();
    await button("Drain").click();
    expect(await worker.exited).toBe(0);
    await eventually(() => page.getByRole("rowheader").allTextContents()).toEqual(["easel"]);
  });

  test("the theme follows the system until one is chosen", async () => {
    const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    const dark = await background();
    expect(dark).not.toBe(light);
    await page.emulateMedia({ colorScheme: "light" });
    await page.getByRole("button", { name: /^Theme/ }).click();
    await page.reload();
    await eventually(background).toBe(dark);
  });
});
