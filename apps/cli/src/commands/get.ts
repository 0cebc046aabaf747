import { UsageError } from "@rayfarm/api/errors";
import { whyIncomplete } from "@rayfarm/api/farm/incomplete";
import { checkedPatterns, checkOutputs, checkPictureSize } from "@rayfarm/api/outputs/checks";
import { Delivery } from "@rayfarm/api/outputs/delivery";
import { nameOf } from "@rayfarm/api/outputs/patterns";
import type { FarmClient, Job } from "@rayfarm/protocol/node";
import { formatFrames, parseFrames } from "@rayfarm/scene/settings";
import { conclude } from "../batch/outcomes.js";
import { collect, Order } from "../farm/collect.js";
import { connectToFarm } from "../farm/connection.js";
import type { OutputFlags } from "../program/flags.js";
import { exitCleanlyOnSignals } from "../terminal/interruption.js";
import { ProgressDisplay } from "../terminal/progress.js";
import { WarningLog } from "../terminal/warning-log.js";

interface GetFlags extends OutputFlags {
  wait?: boolean;
  frames?: string;
}

export async function run(id: string, flags: GetFlags): Promise<void> {
  const patterns = await checkedPatterns(flags);
  const client = await connectToFarm();
  const display = new ProgressDisplay();
  exitCleanlyOnSignals();

  let job = await client.job(id);
  if (flags.wait && !job.settings) job = await untilOpened(client, job, display);
  const input = job.name;
  if (!job.settings) return conclude([{ input, job, error: new Error(whyIncomplete(job)) }], flags);

  const frames = chooseFrames((await client.frames(job.id)).all, flags.frames);
  const { fps, render, output } = job.settings;
  const subject = {
    label: input,
    names: { name: nameOf(input) },
    frames,
    fps,
    transparent: render.transparent,
    output,
  };
  checkPictureSize(patterns, job.settings.area);
  const delivery = new Delivery(patterns, subject, flags);
  checkOutputs([{ input, reads: [], writes: delivery.files }]);
  await delivery.survey(async () => job.id);

  const order = new Order({ input, delivery, warnings: new WarningLog() }, job);
  await (flags.wait ? collect(client, [order], display) : order.fetch(client));
  conclude([await order.close(display)], flags);
}

/** A job's settings and frames are known once a worker has opened its scene. */
async function untilOpened(client: FarmClient, job: Job, display: ProgressDisplay): Promise<Job> {
  for await (job of client.follow(job.id)) {
    if (job.settings) break;
    display.show({ label: job.name, share: 0, waiting: job.waiting });
  }
  return job;
}

function chooseFrames(all: number[], list: string | undefined): number[] {
  if (list === undefined) return all;
  const known = new Set(all);
  const frames = parseFrames(list);
  const stranger = frames.find((frame) => !known.has(frame));
  if (stranger === undefined) return frames;
  throw new UsageError(`The job has no frame ${stranger}. Its frames are ${formatFrames(all)}.`);
}
