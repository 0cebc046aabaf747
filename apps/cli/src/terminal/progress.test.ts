import { afterEach, expect, test, vi } from "vitest";
import { ProgressDisplay } from "./progress.js";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test("a log gets a line for each tenth of an hour's render, and one for each reason to wait", () => {
  vi.useFakeTimers();
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  const display = new ProgressDisplay();
  for (let second = 0; second < 3600; second++) {
    const waiting = second % 1000 === 500 ? "No workers." : null;
    const rate = { perSecond: 1_260_000, unit: "samples" };
    display.show({ label: "a\nb", share: second / 3600, rate, secondsLeft: 3600 - second, waiting });
    vi.advanceTimersByTime(1000);
  }
  const lines = log.mock.calls.map((call) => call[1]);
  expect(lines).toHaveLength(11);
  expect(lines).toContain(" 13%  a b  No workers.");
  expect(lines).toContain(" 50%  a b  1.3M samples/s  30 min 0 s left");
});
