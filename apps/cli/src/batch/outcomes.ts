import type { Delivery } from "@rayfarm/api/outputs/delivery";
import type { ViewChoice } from "@rayfarm/api/views";
import type { Job } from "@rayfarm/protocol";
import { EXIT_STATUS, exitStatusOf, messageOf } from "../errors.js";
import { count, duration } from "../terminal/format.js";
import { clearStatusLine, printJson, say } from "../terminal/print.js";
import type { WarningLog } from "../terminal/warning-log.js";

/** How one input fared. */
export interface Outcome {
  input: string;
  choice?: ViewChoice;
  error?: unknown;
  /** Those that were asked for. Absent on failure. */
  files?: string[];
  /** Frames whose files were up to date already. */
  framesKept?: number;
  /** The camera samples that were traced for this command. */
  samplesTraced?: number;
  job?: Job;
  warnings?: WarningLog;
}

/** Tells the user that an input is done, at once. `startedAt` is from `performance.now()`. */
export function announce(
  { delivery, warnings }: { delivery: Delivery; warnings: WarningLog },
  kept: { frames: number; all: boolean },
  startedAt: number,
): void {
  const { summary } = delivery;
  warnings.add(delivery.warnings);
  const note = kept.frames > 0 ? `, keeping ${count(kept.frames, "frame")} from before` : "";
  const took = duration((performance.now() - startedAt) / 1000);
  say(kept.all ? `Up to date: ${summary}` : `Wrote ${summary} in ${took}${note}`);
}

/** Names the failures, prints the JSON and sets the exit status. `asList` holds even for one input. */
export function conclude(outcomes: Outcome[], { json, asList }: { json?: boolean; asList?: boolean }): void {
  clearStatusLine();
  const failures = outcomes.filter(({ error }) => error !== undefined);
  for (const { input, error } of failures) {
    const message = messageOf(error);
    say(`error: ${outcomes.length === 1 || message.startsWith(input) ? "" : `${input}: `}${message}`);
  }
  const isEachAnInput = new Set(outcomes.map(({ input }) => input)).size === outcomes.length;
  if (failures.length > 0 && outcomes.length > 1)
    say(`${failures.length} of ${outcomes.length} ${isEachAnInput ? "inputs" : "views"} failed.`);
  if (json) printJson(asList || outcomes.length > 1 ? outcomes.map(toJson) : toJson(outcomes[0]));
  if (failures.length === 0) return;

  const statuses = new Set(failures.map(({ error }) => exitStatusOf(error)));
  const failedAlike = failures.length === outcomes.length && statuses.size === 1;
  process.exitCode = failedAlike ? [...statuses][0] : EXIT_STATUS.failed;
}

/** Shaped like a job, with or without one. */
function toJson({
  input,
  choice,
  error,
  files = [],
  framesKept = 0,
  samplesTraced = 0,
  job,
  warnings,
}: Outcome): object {
  const failed = error !== undefined;
  const plain = { id: null, state: failed ? "failed" : "done", progress: failed ? 0 : 1 };
  const state = failed && job?.state === "done" ? { state: "failed" } : {};
  return {
    ...plain,
    ...job,
    ...state,
    input,
    ...choice,
    error: failed ? messageOf(error) : null,
    files,
    framesKept,
    samplesTraced,
    warnings: [...(warnings?.lines ?? job?.warnings ?? [])],
  };
}
