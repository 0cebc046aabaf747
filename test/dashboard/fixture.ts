// Importing this gives a test file a farm with one worker, and each test a signed-in page and an empty queue.
import { readFile } from "node:fs/promises";
import type { Browser, BrowserContext, Page } from "playwright-core";
import { PNG } from "pngjs";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { Relay } from "../farm/relay.js";
import { writeScene } from "../farm/scenes.js";
import { TestFarm } from "../farm/test-farm.js";
import { isChromium, launchBrowser, shownPixels, signIn } from "./browser.js";

const PATIENCE_MS = 40_000;

/** Twelve buckets. */
const SIZE = { width: 64, height: 48 };
export const BUCKET = 16;

export let farm: TestFarm;
export let relay: Relay;
let browser: Browser;
export let context: BrowserContext;
export let page: Page;
export let scene: string;
export let seed = 0;

/** Script errors, breaches of the content policy, pop-ups, and requests to other hosts. */
let mishaps: string[];
let onQuestion: ((type: string) => void) | undefined;

beforeAll(async () => {
  [farm, browser] = await Promise.all([TestFarm.start({ workers: 0 }), launchBrowser()]);
  relay = await Relay.start(farm.url);
  await farm.startWorker({ name: "easel", url: relay.url });
  scene = await writeScene(farm);
  context = await browser.newContext({
    reducedMotion: "reduce",
    viewport: { width: 1100, height: 700 },
  });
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
  page.on("dialog", (dialog) => {
    if (onQuestion) onQuestion(dialog.type());
    else mishaps.push(`${dialog.type()} ${dialog.message()}`);
    onQuestion = undefined;
    void dialog.dismiss();
  });
  page.on("console", (line) => line.text().includes("Content Security Policy") && mishaps.push(line.text()));
  page.on(
    "request",
    (request) =>
      request
        .url()
        .replace(/^blob:/, "")
        .startsWith(farm.url) || mishaps.push(request.url()),
  );
  await signIn(page, farm);
});

afterEach(async () => {
  await page.close();
  if (!farm.coordinator.isRunning) await farm.startCoordinator();
  for (const { id } of (await farm.client.jobs()).jobs) await farm.client.remove(id);
  relay.uploadsAllowed = Infinity;
  relay.stall = undefined;
  expect(mishaps).toEqual([]);
});

export const eventually: typeof expect.poll = (look) => expect.poll(look, { timeout: PATIENCE_MS });
export const button = (name: string) => page.getByRole("button", { name, exact: true });
export const shows = (text: string | RegExp) => page.getByText(text).first().waitFor();
export const hasState = (state: string) => page.locator(".badge", { hasText: state }).waitFor();
export const names = () => page.locator(".card h3").allTextContents();
export const paintedPixels = async () =>
  (await shownPixels(page)).rgba.filter((value, i) => i % 4 === 3 && value > 0).length;
export const pixelsOf = (png: Buffer) => [...PNG.sync.read(png).data];

/** A job that stops after this many buckets, until the relay lets more through. */
export async function heldJob(buckets: number, options = {}, overrides = {}) {
  relay.uploadsAllowed = buckets;
  return farm.submit(scene, { ...SIZE, seed: ++seed, ...overrides }, { bucket: BUCKET, ...options });
}

export const open = (id: string) => page.goto(`${farm.url}/#/jobs/${id}`);

export async function drop(files: Record<string, string | Uint8Array>) {
  await page.evaluate(
    (files) => {
      const dataTransfer = new DataTransfer();
      for (const { name, bytes } of files) dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
      for (const type of ["dragenter", "drop"]) dispatchEvent(new DragEvent(type, { dataTransfer }));
    },
    Object.entries(files).map(([name, content]) => ({ name, bytes: [...Buffer.from(content)] })),
  );
}

/** Drags a file or folder in as the system does. */
export async function dropFromDisk(path: string) {
  const session = await context.newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  }
}

/** Declines the browser's next question, and gives its type. */
export const expectQuestion = () => new Promise<string>((resolve) => (onQuestion = resolve));

/** The name of the control that has the focus. */
export const focused = () =>
  page.evaluate(() => document.activeElement!.ariaLabel ?? document.activeElement!.textContent.trim());

/** A browser under test shows every tab, so this does what hiding one does: it says so, and draws no frames. */
export const setHidden = (isHidden: boolean) =>
  page.evaluate((isHidden) => {
    const drawing = (Reflect.get(window, "drawing") as unknown) ?? requestAnimationFrame;
    Object.assign(window, { drawing, requestAnimationFrame: isHidden ? () => 0 : drawing });
    Object.defineProperty(document, "hidden", { value: isHidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, isHidden);

/** The colour on the screen at this share of the picture's width and height. */
export async function screenPixel(across: number, down: number) {
  const { x, y, width, height } = (await page.locator(".stage").boundingBox())!;
  const clip = { x: Math.round(x + across * width), y: Math.round(y + down * height), width: 1, height: 1 };
  return pixelsOf(await page.screenshot({ clip }));
}

/** Firefox does not tell a test that it saves a blob, so this takes what the page hands it. */
async function downloadInFirefox(name: string) {
  const file = await page.getByRole("link", { name, exact: true }).evaluate(async (link: HTMLElement) => {
    let blob = new Blob();
    URL.createObjectURL = (given) => ((blob = given as Blob), "");
    const name = await new Promise<string>((resolve) => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(this.download);
      };
      link.dispatchEvent(new MouseEvent("click", { cancelable: true }));
    });
    return { name, bytes: [...new Uint8Array(await blob.arrayBuffer())] };
  });
  return { ...file, bytes: Buffer.from(file.bytes) };
}

export async function download(name: string) {
  if (!isChromium) return downloadInFirefox(name);
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name, exact: true }).click(),
  ]);
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}
