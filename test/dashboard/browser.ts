import { chromium, type Browser, type Page } from "playwright-core";
import { findProgram } from "../../scripts/programs.js";
import type { TestFarm } from "../farm/test-farm.js";

export function launchBrowser(): Promise<Browser> {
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
