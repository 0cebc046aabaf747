import type { Job } from "@rayfarm/protocol";

export function whyIncomplete({ id, state, error, framesDone, frameCount }: Job): string {
  if (state === "failed") return `Job ${id} failed: ${error}`;
  if (state === "cancelled") return `Job ${id} was cancelled. \`rayfarm retry ${id}\` goes on with it.`;
  return `Job ${id} is ${state}, with ${framesDone} of ${frameCount} frame${frameCount === 1 ? "" : "s"} done. Add --wait to follow it.`;
}
