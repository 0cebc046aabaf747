import { chromium, firefox, type Browser, type Page } from "playwright-core";
import { findProgram } from "../../scripts/programs.js";
import type { TestFarm } from "../farm/test-farm.js";

/** `npm run test:firefox` drives Firefox instead. */
export const isChromium = process.env.MODE !== "firefox";

export function launchBrowser(): Promise<Browser> {
  // This channel speaks WebDriver BiDi to an ordinary Firefox. Playwright 1.65 sends a command that Firefox 153 lacks.
  if (!isChromium) return firefox.launch({ channel: "moz-firefox", executablePath: findProgram("firefox") });
  const executablePath = findProgram("chromium");
  if (!executablePath) throw new Error("Chromium is not installed. `npm test` installs it, or set RAYFARM_CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

/** Signs in by the link that `rayfarm up` prints. */
export async function signIn(page: Page, farm: TestFarm): Promise<void> {
  await page.goto(`${farm.url}/#token=${farm.token}`);
  await page.getByRole("link", { name: "Workers" }).waitFor();
}

/** The viewer's canvas. */
export function shownPixels(page: Page): Promise<{ width: number; height: number; rgba: number[] }> {
  return page.locator(".stage canvas").evaluate((canvas: HTMLCanvasElement) => {
    const { width, height, data } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
    return { width, height, rgba: [...data] };
  });
}
