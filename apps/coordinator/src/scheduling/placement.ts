// A crash may be the fault of the job or of the machine. BullMQ counts attempts, but cannot say where they run.
import { MOST_ATTEMPTS, type Failure } from "@rayfarm/protocol/worker";

const CRASHES_PER_WORKER = 2;

const FAILURES_IN_A_ROW = 3;

/**
 * Whether a worker should leave a task to one that has yet to use its share of the attempts, so that one bad machine
 * cannot fail a job. `crashedOn` has an entry for each crash of the task.
 */
export function shouldLeaveToOthers<Worker>(worker: Worker, crashedOn: Worker[], available: Worker[]): boolean {
  const hasHadShare = (one: Worker): boolean => crashedOn.filter((other) => other === one).length >= CRASHES_PER_WORKER;
  return crashedOn.length < MOST_ATTEMPTS && hasHadShare(worker) && !available.every(hasHadShare);
}

/** A crash counts against a worker only if others manage the same job. */
export function shouldSetAside(failuresInARow: number, blame: Failure["blame"], othersManage: boolean): boolean {
  return failuresInARow >= FAILURES_IN_A_ROW && (blame === "worker" || othersManage);
}
