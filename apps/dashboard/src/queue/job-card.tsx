import { hasEnded, thumbnailPath, type Job } from "@rayfarm/protocol/client";
import { Hourglass, ImageOff } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { farmTime } from "../farm/connection.js";
import { useThumbnailRevision } from "../farm/use-revision.js";
import { ago } from "../format.js";
import { JobActions } from "../job/actions.js";
import { framesOf, progressOf, troubleOf } from "../job/describe.js";
import { ProgressBar, Prose, StateBadge } from "../parts/basics.js";
import { CARD_PICTURE, Thumbnail } from "../parts/thumbnail.js";
import { jobLink } from "../route.js";

export function JobCard({ job }: { job: Job }): JSX.Element {
  const { id, name, state, settings, endedAt } = job;
  const revision = useThumbnailRevision(job);
  const trouble = troubleOf(job);
  const facts = [
    settings && (job.frameCount > 1 ? framesOf(job) : `${settings.area.width} × ${settings.area.height}`),
    endedAt === null ? `Priority ${job.priority}` : ago(endedAt, farmTime()),
  ];
  return (
    <li class="card" data-state={state}>
      <div class="cover">
        {job.progress === 0 && (hasEnded(state) ? <ImageOff /> : <Hourglass />)}
        {job.framesDone > 0 && state !== "done" && <FrameBefore job={job} revision={revision} />}
        {settings && <Thumbnail src={thumbnailPath(id, { size: CARD_PICTURE, revision })} />}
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
        </p>
        <p class="clipped muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
    </li>
  );
}

/** Fills the gaps in an animation's unfinished frame, which has no coarse preview, if the job has the frame before. */
function FrameBefore({ job: { id, coverFrame }, revision }: { job: Job; revision: number }): JSX.Element {
  const frame = Number(coverFrame) - 1;
  const src = useMemo(() => thumbnailPath(id, { size: CARD_PICTURE, frame, revision }), [revision]);
  return (
    <div class="ghost">
      <Thumbnail src={src} />
    </div>
  );
}
