import { hasEnded, type Job } from "@rayfarm/protocol/client";
import { Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { maySteer, user } from "../farm/session.js";
import { bytes, clockTime, compact, count, dateAndTime, duration, label, percent, whole } from "../format.js";
import { Button, ProgressBar, Prose, StateBadge } from "../parts/basics.js";
import { JobActions, removeJob } from "./actions.js";
import { framesOf, isOutOfTouch, progressOf, STEP_VERBS, troubleOf } from "./describe.js";
import { Downloads } from "./downloads.js";
import { MoreSamples } from "./more-samples.js";
import { PrioritySlider } from "./priority.js";

const HALF_A_DAY_SECONDS = 12 * 3600;

/** `frame` is the one on show, if it is finished. */
export function Inspector({ job, frame }: { job: Job; frame?: number }): JSX.Element {
  // Until there is a picture, its place says what is wrong.
  const trouble = job.settings && troubleOf(job);
  return (
    <aside class="inspector" aria-label="Job">
      <section>
        <h1>{job.name}</h1>
        <p class="standing">
          <StateBadge state={job.state} /> {progressOf(job)}
        </p>
        {!hasEnded(job.state) && <ProgressBar share={job.progress} state={job.state} />}
        {job.steps.length > 1 && !hasEnded(job.state) && <Steps job={job} />}
        {trouble && (
          <p class="callout" data-tone={job.error ? "bad" : undefined}>
            <Prose text={trouble} />
          </p>
        )}
        <JobActions job={job} />
        {!hasEnded(job.state) && maySteer(job) && <PrioritySlider job={job} />}
        {job.state === "done" && <MoreSamples job={job} />}
        {user.value && !maySteer(job) && !hasEnded(job.state) && (
          <p class="muted">
            Only {job.owner === null ? "" : `${job.owner} or `}the farm's operator can steer this job.
          </p>
        )}
      </section>
      {job.warnings.length > 0 && (
        <section>
          <h2 class="heading">Warnings</h2>
          {job.warnings.map((warning) => (
            <p key={warning} class="callout" data-tone="active">
              <Prose text={warning} />
            </p>
          ))}
        </section>
      )}
      {job.framesDone > 0 && <Downloads job={job} frame={frame} />}
      <Facts title="Settings" facts={settingsOf(job)} />
      <Facts title="On the farm" facts={{ ...(!isOutOfTouch() && paceOf(job)), ...historyOf(job) }} />
      {maySteer(job) && (
        <section>
          <Button icon={Trash2} label="Remove" onClick={() => removeJob(job)} />
        </section>
      )}
    </aside>
  );
}

function Steps({ job }: { job: Job }): JSX.Element {
  return (
    <ol class="steps" aria-label="Steps">
      {job.steps.map(({ kind, progress }) => (
        <li key={kind} aria-current={kind === job.step && "step"}>
          {STEP_VERBS[kind]} {percent(progress)}
        </li>
      ))}
    </ol>
  );
}

/** Those that are not text are left out. */
type FactList = Record<string, string | false | null>;

function Facts({ title, facts }: { title: string; facts: FactList }): JSX.Element | null {
  const known = Object.entries(facts).filter(([, value]) => value);
  if (known.length === 0) return null;
  return (
    <section>
      <h2 class="heading">{title}</h2>
      <dl class="facts">
        {known.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function settingsOf(job: Job): FactList {
  if (!job.settings) return {};
  const { render, output, area, fps } = job.settings;
  const isCropped = area.width < render.width || area.height < render.height;
  const extras = [render.denoise && "denoised", render.transparent && "transparent", render.passes && "passes"];
  return {
    Size: `${render.width} × ${render.height}`,
    Region: isCropped && `${area.width} × ${area.height} at ${area.x}, ${area.y}`,
    Frames: job.frameCount > 1 && `${framesOf(job)}, ${compact(fps)} fps`,
    Samples: `${render.noise === undefined ? "" : "up to "}${whole(render.samples)}`,
    Bounces: whole(render.maxBounces),
    "Tone map": !output.lut?.log2 && (output.toneMap === "agx" ? "AgX" : label(output.toneMap)),
    LUT: output.lut !== undefined && (output.lut.log2 ? "View transform" : "Grade"),
    Exposure: output.exposure !== 0 && (output.exposure === "auto" ? "Auto" : `${output.exposure} stops`),
    Also: extras.filter(Boolean).join(", "),
  };
}

function paceOf({ workers, samplesPerSecond, secondsLeft }: Job): FactList {
  const when = secondsLeft !== null && secondsLeft < HALF_A_DAY_SECONDS ? clockTime : dateAndTime;
  return {
    "Done by": secondsLeft !== null && when(Date.now() + secondsLeft * 1000),
    Speed: samplesPerSecond > 0 && `${compact(samplesPerSecond)} samples/s`,
    "Running on": workers > 0 && count(workers, "worker"),
  };
}

function historyOf(job: Job): FactList {
  const { id, owner, workerSeconds, createdAt, endedAt, removeAt } = job;
  return {
    Owner: owner,
    Priority: !maySteer(job) && !hasEnded(job.state) && whole(job.priority),
    "On disk": job.bytes > 0 && bytes(job.bytes),
    "Worker time": workerSeconds > 0 && duration(workerSeconds),
    Submitted: dateAndTime(createdAt),
    Ended: endedAt !== null && dateAndTime(endedAt),
    "Kept until": removeAt !== null && dateAndTime(removeAt),
    Id: id,
  };
}
