// A task's life. BullMQ holds the lease, notices stalls and counts attempts; these states follow what it does, so that
// the coordinator knows what to queue next. `TaskTable` alone applies them.
//
//   pending ──enqueued──▶ queued ──started──▶ running ──completed──▶ done
//      ▲                   │  ▲                  │
//      └────queue-lost─────┘  └──────────────────┘ failed, worker-lost, worker-left, dropped
//
// A task that is no longer wanted is withdrawn, from any state.

export type TaskState =
  /** Cut from its job, and not yet in Redis. */
  | "pending"
  /** In Redis, waiting for a worker or for its back-off to end. */
  | "queued"
  /** On a worker, which holds its lock. */
  | "running"
  | "done"
  | "withdrawn";

const LIVE: TaskState[] = ["pending", "queued", "running"];

const TRANSITIONS = {
  enqueued: { from: ["pending"], to: "queued" },
  /** Whoever has the lock runs it, even if word of its queueing or of a stall has yet to arrive. */
  started: { from: LIVE, to: "running" },
  completed: { from: ["running"], to: "done" },
  withdrawn: { from: LIVE, to: "withdrawn" },

  /** Its worker reported a failure. BullMQ tries it again if it has attempts left. */
  failed: { from: ["running"], to: "queued" },
  /** Its lock expired, and BullMQ's stalled check put it back. */
  "worker-lost": { from: ["running"], to: "queued" },
  /** Its worker handed it back and stopped. */
  "worker-left": { from: ["running"], to: "queued" },
  /** Its worker no longer lists it, as when the answer to `start` was lost. */
  dropped: { from: ["running"], to: "queued" },
  /** Redis was emptied or restarted. */
  "queue-lost": { from: ["queued"], to: "pending" },
} satisfies Record<string, { from: TaskState[]; to: TaskState }>;

export type TaskEvent = keyof typeof TRANSITIONS;

/** Why a task must be tried again. */
export type RetryReason = Exclude<TaskEvent, "enqueued" | "started" | "completed" | "withdrawn">;

/** None if the event means nothing in that state. News from Redis and from workers may come late, or twice. */
export function nextTaskState(state: TaskState, event: TaskEvent): TaskState | undefined {
  const { from, to }: { from: TaskState[]; to: TaskState } = TRANSITIONS[event];
  return from.includes(state) ? to : undefined;
}
