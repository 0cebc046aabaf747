import type { Job } from "@rayfarm/protocol/client";
import { Sparkles } from "lucide-preact";
import type { JSX } from "preact";
import { client } from "../farm/connection.js";
import { count } from "../format.js";
import { Button, NumberField } from "../parts/basics.js";
import { ask } from "../parts/dialog.js";
import { report } from "../parts/notices.js";
import { jobLink } from "../route.js";

/** The scene format's limit. */
const MOST_SAMPLES = 2 ** 20;

/** Noise falls as the root of the samples, so this halves it. */
const USUAL_FACTOR = 4;

export function MoreSamples({ job: { id, settings } }: { job: Job }): JSX.Element | null {
  const samples = settings?.render.samples ?? MOST_SAMPLES;
  if (samples >= MOST_SAMPLES) return null;
  const run = (answer: FormData): void =>
    report(client.moreSamples(id, Number(answer.get("Samples"))).then((job) => location.assign(jobLink(job.id))));
  const open = (): void =>
    ask({
      title: "More samples",
      detail:
        `It has ${count(samples, "sample")}, and four times as many halve the noise. ` +
        "A new job goes on from those that the farm still has, and this one stays.",
      fields: (
        <NumberField
          label="Samples"
          least={samples + 1}
          most={MOST_SAMPLES}
          initial={Math.min(MOST_SAMPLES, USUAL_FACTOR * samples)}
        />
      ),
      action: { verb: "Render", run },
    });
  return <Button icon={Sparkles} label="More samples" onClick={open} />;
}
