import { setTimeout as sleep } from "node:timers/promises";
import { FarmError, type FarmClient } from "@rayfarm/protocol/node";
import { connectToFarm } from "../farm/connection.js";
import { farmSummary, jobTable, workerTable } from "../farm/views.js";
import { stopSignal } from "../services/stop-signal.js";
import { isInteractive, print } from "../terminal/print.js";
import { Screen } from "../terminal/screen.js";

const REFRESH_MS = 500;

export async function run(): Promise<void> {
  const quit = new AbortController();
  const client = await connectToFarm({ patienceMs: 0, signal: quit.signal });
  if (!isInteractive(process.stdout)) return print((await overview(client, 200)).join("\n"));

  let lines = await overview(client, process.stdout.rows);
  const screen = new Screen({ onQuit: () => quit.abort() });
  void stopSignal().then(() => quit.abort());
  try {
    for (;;) {
      screen.draw(lines);
      await sleep(REFRESH_MS, undefined, { signal: quit.signal });
      lines = await overview(client, process.stdout.rows).catch((error: unknown) => {
        if (!(error instanceof FarmError && error.kind === "unreachable")) throw error;
        return ["Lost the coordinator. Waiting for it to come back; q quits.", ...lines.slice(1)];
      });
    }
  } catch (error) {
    if (!quit.signal.aborted) throw error;
  } finally {
    screen.close();
  }
}

/** Jobs and workers share the rows; each may have what the other does not need. */
async function overview(client: FarmClient, rows = 24): Promise<string[]> {
  const limit = Math.min(Math.max(rows, 1), 1000);
  const [status, { jobs, total }, workers] = await Promise.all([
    client.status(),
    client.jobs({ limit }),
    client.workers(),
  ]);
  const summary = farmSummary(status);
  const room = Math.max(4, rows - summary.length - 4);
  const jobRows = Math.min(total, Math.max(Math.ceil(room / 2), room - workers.length));
  return [
    ...summary,
    "",
    ...fit(jobs, total, jobRows, jobTable),
    "",
    ...fit(workers, workers.length, room - jobRows, workerTable),
  ];
}

function fit<T>(items: T[], total: number, rows: number, tabulate: (items: T[]) => string[]): string[] {
  if (total <= rows) return tabulate(items);
  return [...tabulate(items.slice(0, rows - 1)), `and ${total - rows + 1} more`];
}
