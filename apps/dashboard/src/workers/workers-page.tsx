import "./workers.css";
import { QUEUE_PAGE, WORKER_STATES, type FarmSample, type FarmWorker } from "@rayfarm/protocol/client";
import { ServerOff } from "lucide-preact";
import type { JSX } from "preact";
import { client, connection, farmTime, status } from "../farm/connection.js";
import { useLive } from "../farm/use-live.js";
import { count } from "../format.js";
import { Empty } from "../parts/basics.js";
import { Filters, NoMatch, Pager, readListing } from "../parts/listing.js";
import { useTitle } from "../parts/use-title.js";
import { Chart } from "./chart.js";
import { Disk } from "./disk.js";
import { WorkerRow } from "./worker-row.js";

const PAGE_SIZE = 50;
const HISTORY_MS = 30 * 60_000;

const names = new Intl.Collator("en", { numeric: true });
const isTroubled = ({ state, problem, restarts }: FarmWorker): number =>
  Number(state === "lost" || state === "set-aside" || problem !== null || restarts > 0);

/** Trouble first. Busy and idle sort alike, so that rows do not jump about. */
const byConcern = (a: FarmWorker, b: FarmWorker): number =>
  isTroubled(b) - isTroubled(a) || names.compare(a.name, b.name) || a.joinedAt - b.joinedAt;

export function WorkersPage(): JSX.Element {
  useTitle("Workers");
  return (
    <div class="page">
      <h1 class="unseen">Workers</h1>
      <Load />
      <WorkerList />
      {status.value && (
        <p class="colophon">
          Rayfarm {status.value.version} · {count(status.value.threads, "thread")} · <a href={QUEUE_PAGE}>Raw queue</a>
        </p>
      )}
    </div>
  );
}

function Load(): JSX.Element {
  const { value: past = [] } = useLive<FarmSample[]>("history", {
    load: () => client.history(),
    apply(samples, event) {
      if (event.type !== "status") return samples;
      const { load } = event.status;
      return [...samples.filter(({ time }) => time < load.time && time > load.time - HISTORY_MS), load];
    },
  });
  const history = past.length === 0 && status.value ? [status.value.load] : past;
  return (
    <div class="charts">
      <Chart title="Throughput" unit="samples a second" history={history} field="samplesPerSecond" tone="active" />
      <Chart title="Queue depth" unit="buckets waiting" history={history} field="queueDepth" tone="held" />
      {status.value && <Disk disk={status.value.disk} />}
    </div>
  );
}

function WorkerList(): JSX.Element | null {
  const { value: workers } = useLive<FarmWorker[]>("workers", {
    load: () => client.workers(),
    apply(workers, event) {
      if (event.type !== "workers") return workers;
      const byId = new Map([...workers, ...event.changed].map((worker) => [worker.id, worker]));
      for (const id of event.removed) byId.delete(id);
      return [...byId.values()];
    },
  });
  if (!workers) return null;
  if (workers.length === 0) return connection.value === "lost" ? null : <NoWorkers />;

  const listing = readListing(WORKER_STATES, PAGE_SIZE);
  const search = listing.search.trim().toLowerCase();
  const found = workers.filter(({ name }) => name.toLowerCase().includes(search));
  const counts = WORKER_STATES.map((state) => [state, found.filter((w) => w.state === state).length] as const);
  const matches = found.filter(({ state }) => (listing.state ?? state) === state).sort(byConcern);
  return (
    <>
      <Filters things="workers" counts={Object.fromEntries(counts)} listing={listing} />
      {matches.length === 0 ? (
        <NoMatch things="workers" />
      ) : (
        <WorkerTable workers={matches.slice(listing.offset, listing.offset + listing.limit)} />
      )}
      <Pager listing={listing} total={matches.length} />
    </>
  );
}

function WorkerTable({ workers }: { workers: FarmWorker[] }): JSX.Element {
  return (
    <table class="workers">
      <thead>
        <tr>
          <th class="name">Worker</th>
          <th>State</th>
          <th class="number">Threads</th>
          <th class="number">Samples/s</th>
          <th class="number">Buckets</th>
          <th class="task">Current bucket</th>
          <th>Last seen</th>
          <td class="drain" />
        </tr>
      </thead>
      <tbody>
        {workers.map((worker) => (
          <WorkerRow key={worker.id} worker={worker} now={farmTime()} />
        ))}
      </tbody>
    </table>
  );
}

function NoWorkers(): JSX.Element {
  return (
    <Empty icon={ServerOff} title="No workers are connected">
      <p>
        Jobs wait until one joins. <code>rayfarm token --worker</code> prints the token that it needs.
      </p>
      <code class="command">RAYFARM_URL={location.origin} RAYFARM_WORKER_TOKEN=… rayfarm worker</code>
    </Empty>
  );
}
