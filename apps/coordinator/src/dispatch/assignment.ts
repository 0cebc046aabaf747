import type { Task } from "@rayfarm/protocol/worker";
import type { FarmJob } from "../jobs/farm-job.js";
import type { Member } from "./member.js";

/** A task that is in the queue or, once claimed, on a worker. */
export interface Assignment {
  task: Task;
  job: FarmJob;
  /** Its priority in BullMQ, where lower goes first. */
  rank: number;
  worker?: Member;
  /** When it was queued, and then when it was claimed. */
  since: number;
  /** Its cells have been offered to other workers too. */
  repeated?: boolean;
  /** Redis did not have it at the last look. */
  unseen?: boolean;
}

/** What log lines about a task carry. */
export function logFieldsOf({ task, worker }: Pick<Assignment, "task" | "worker">): Record<string, unknown> {
  return { job: task.job, frame: "frame" in task ? task.frame : undefined, bucket: task.id, worker: worker?.name };
}
