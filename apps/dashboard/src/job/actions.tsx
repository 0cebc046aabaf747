import { hasEnded, type Job, type JobAction, type JobState } from "@rayfarm/protocol/client";
import { Pause, Play, RotateCcw, Trash2, X } from "lucide-preact";
import type { JSX } from "preact";
import { client } from "../farm/connection.js";
import { maySteer } from "../farm/session.js";
import { bytes, label } from "../format.js";
import { Button, IconButton } from "../parts/basics.js";
import { ask } from "../parts/dialog.js";
import { report } from "../parts/notices.js";
import { route } from "../route.js";

const ICONS = { pause: Pause, resume: Play, cancel: X, retry: RotateCcw };

const OFFERED: Record<JobState, JobAction[]> = {
  queued: ["pause", "cancel"],
  rendering: ["pause", "cancel"],
  paused: ["resume", "cancel"],
  done: [],
  failed: ["retry"],
  cancelled: ["retry"],
};

export function removeJob({ id, name, bytes: size }: Job): void {
  const leave = (): void => {
    if (route.value.path[1] === id) location.replace("#/");
  };
  ask({
    title: `Remove ${name}?`,
    detail: `The job and its pictures${size > 0 ? ` (${bytes(size)})` : ""} are deleted from the farm. Files that you have downloaded stay.`,
    action: { verb: "Remove", isDestructive: true, run: () => report(client.remove(id).then(leave)) },
  });
}

/** The buttons have no keys, so that the focus stays where it is when Pause turns into Resume. */
export function JobActions({ job, compact = false }: { job: Job; compact?: boolean }): JSX.Element | null {
  if (!maySteer(job)) return null;
  const Control = compact ? IconButton : Button;
  return (
    <div class="actions">
      {OFFERED[job.state]
        .filter((action) => action !== "retry" || job.canRetry)
        .map((action) => (
          <Control icon={ICONS[action]} label={label(action)} onClick={() => report(client.act(job.id, action))} />
        ))}
      {compact && hasEnded(job.state) && <Control icon={Trash2} label="Remove" onClick={() => removeJob(job)} />}
    </div>
  );
}
