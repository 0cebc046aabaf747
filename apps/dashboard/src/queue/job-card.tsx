import { hasEnded, thumbnailPath, type Job } from "@rayfarm/protocol/client";
import { Hourglass, ImageOff } from "lucide-preact";
import type { JSX } from "preact";
import { farmTime } from "../farm/connection.js";
import { maySteer } from "../farm/session.js";
import { useThumbnailRevision } from "../farm/use-revision.js";
import { ago, bytes, count } from "../format.js";
import { JobActions } from "../job/actions.js";
import { framesOf, progressOf, troubleOf } from "../job/describe.js";
import { askPriority } from "../job/priority.js";
import { ProgressBar, Prose, StateBadge } from "../parts/basics.js";
import { CARD_PICTURE, Thumbnail } from "../parts/thumbnail.js";
import { jobLink } from "../route.js";

export function JobCard({ job }: { job: Job }): JSX.Element {
  const { id, name, state, settings, warnings } = job;
  const revision = useThumbnailRevision(job);
  // An unfinished frame after the first has no coarse preview, and would be mostly blank.
  const finished = (job.framesDone > 0 && state !== "done") || undefined;
  const trouble = troubleOf(job);
  const size = settings && (job.frameCount > 1 ? framesOf(job) : `${settings.area.width} × ${settings.area.height}`);
  const footnote = [job.owner, settings && count(settings.render.samples, "sample"), job.bytes > 0 && bytes(job.bytes)]
    .filter(Boolean)
    .join(" · ");
  return (
    <li class="card" data-state={state}>
      <div class="cover">
        {job.progress === 0 && (hasEnded(state) ? <ImageOff /> : <Hourglass />)}
        {settings && <Thumbnail src={thumbnailPath(id, { size: CARD_PICTURE, revision, finished })} />}
        {trouble && (
          <p class="trouble" data-tone={job.error ? "bad" : undefined}>
            <Prose text={trouble} />
          </p>
        )}
      </div>
      {!hasEnded(state) && <ProgressBar share={job.progress} state={state} />}
      <div class="caption">
        <h3 class="clipped">
          <a href={jobLink(id)} title={name}>
            {name}
          </a>
        </h3>
        <JobActions job={job} compact />
        <p class="clipped">
          <StateBadge state={state} /> {progressOf(job)}
          {warnings.length > 0 && <span class="warned"> · {count(warnings.length, "warning")}</span>}
        </p>
        <p class="clipped muted">
          {size && `${size} · `}
          <PriorityOrAge job={job} />
        </p>
        {footnote && <p class="clipped muted">{footnote}</p>}
      </div>
    </li>
  );
}

function PriorityOrAge({ job }: { job: Job }): JSX.Element {
  if (job.endedAt !== null) return <>{ago(job.endedAt, farmTime())}</>;
  if (!maySteer(job)) return <>Priority {job.priority}</>;
  return (
    <button type="button" title="Change the priority" onClick={() => askPriority(job)}>
      Priority {job.priority}
    </button>
  );
}
