import { PRIORITY, type Job } from "@rayfarm/protocol/client";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { client } from "../farm/connection.js";
import { NumberField } from "../parts/basics.js";
import { ask } from "../parts/dialog.js";
import { report } from "../parts/notices.js";

export function PrioritySlider({ job }: { job: Job }): JSX.Element {
  /** Where the slider stands until the farm has caught up with it. */
  const [draft, setDraft] = useState<number>();
  if (draft === job.priority) setDraft(undefined);
  const priority = draft ?? job.priority;
  const commit = (value: number): void => {
    const change = client.setPriority(job.id, value);
    change.catch(() => setDraft(undefined));
    report(change);
  };
  return (
    <label class="priority" title="Higher goes first">
      Priority
      <input
        type="range"
        min={PRIORITY.least}
        max={PRIORITY.most}
        value={priority}
        onInput={({ currentTarget }) => setDraft(currentTarget.valueAsNumber)}
        onChange={({ currentTarget }) => commit(currentTarget.valueAsNumber)}
        onBlur={() => setDraft(undefined)}
      />
      <span aria-hidden>{priority}</span>
    </label>
  );
}

/** For a card, which moves as its priority changes, and would take a slider away from under the pointer. */
export function askPriority({ id, name, priority }: Job): void {
  ask({
    title: `Priority of ${name}`,
    detail: `From ${PRIORITY.least} to ${PRIORITY.most}. Higher goes first, and equals share the farm.`,
    fields: <NumberField label="Priority" least={PRIORITY.least} most={PRIORITY.most} initial={priority} />,
    action: { verb: "Set", run: (answer) => report(client.setPriority(id, Number(answer.get("Priority")))) },
  });
}
