import type { FarmWorker } from "@rayfarm/protocol/client";
import type { JSX } from "preact";
import { client } from "../farm/connection.js";
import { isOperator } from "../farm/session.js";
import { ago, bytes, compact, count, exactTime, label, whole } from "../format.js";
import { Prose, StateBadge } from "../parts/basics.js";
import { ask } from "../parts/dialog.js";
import { report } from "../parts/notices.js";
import { STEP_VERBS } from "../job/describe.js";
import { jobLink } from "../route.js";

const VERBS = { ...STEP_VERBS, preview: "Previewing" };

function drain({ id, name }: FarmWorker): void {
  ask({
    title: `Drain ${name}?`,
    detail: "It finishes its bucket and leaves the farm. To bring it back, start it again on its machine.",
    action: { verb: "Drain", isDestructive: true, run: () => report(client.drain(id)) },
  });
}

export function WorkerRow({ worker, now }: { worker: FarmWorker; now: number }): JSX.Element {
  const { name, state, threads, samplesPerSecond, bucketsDone, task, problem, lastSeenAt } = worker;
  return (
    <tr>
      <th scope="row" class="clipped" title={name}>
        {name}
      </th>
      <td>
        <StateBadge state={state} />
      </td>
      <td class="number" data-label="Threads" title={`${bytes(worker.memoryBytes)} of memory for a scene`}>
        {threads}
      </td>
      <td class="number" data-label="Samples/s">
        {samplesPerSecond > 0 ? compact(samplesPerSecond) : "–"}
      </td>
      <td class="number" data-label="Buckets">
        {whole(bucketsDone)}
      </td>
      <td class="task">
        {task && (
          <p class="clipped">
            {VERBS[task.kind]} <a href={jobLink(task.job)}>{task.jobName}</a>{" "}
            {task.rect && (
              <span class="muted">
                frame {task.frame}, {task.rect.width} × {task.rect.height} at {task.rect.x}, {task.rect.y}
              </span>
            )}
          </p>
        )}
        {problem && (
          <p class="problem">
            <Prose text={problem} />
          </p>
        )}
        {worker.history.length > 1 && <History worker={worker} />}
      </td>
      <td class="muted" data-label="Last seen">
        {ago(lastSeenAt, now)}
      </td>
      <td class="drain">
        {isOperator() && state !== "lost" && state !== "draining" && (
          <button type="button" class="button quiet" aria-label={`Drain ${name}`} onClick={() => drain(worker)}>
            Drain
          </button>
        )}
      </td>
    </tr>
  );
}

function History({ worker: { restarts, history } }: { worker: FarmWorker }): JSX.Element {
  return (
    <details class="history">
      <summary data-tone={restarts > 0 ? "active" : undefined}>
        {restarts > 0 ? `${count(restarts, "restart")} in 10 min` : "History"}
      </summary>
      <ol>
        {history.toReversed().map(({ time, event }) => (
          <li>
            {label(event)} <span class="muted">{exactTime(time)}</span>
          </li>
        ))}
      </ol>
    </details>
  );
}
