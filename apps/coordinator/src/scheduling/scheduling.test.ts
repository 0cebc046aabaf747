import { describe, expect, test } from "vitest";
import { bucketCells, costAfter, expectedCellMs, guessedCost } from "./bucket-size.js";
import { activeJobs, compareJobs, nextJob, queuePriorityOf, type Demand } from "./fair-share.js";
import { shouldLeaveToOthers, shouldSetAside } from "./placement.js";
import { isStraggler, mayCopy } from "./speculation.js";

const capacity = { workers: 2, idle: 0, threads: 1, bucketMs: 1000 };
const job = (changes: Partial<Demand> = {}): Demand => ({
  priority: 50,
  workerMs: 5000,
  taskCount: 1,
  hasWork: true,
  isOpening: false,
  ...changes,
});

describe("fair share", () => {
  test("priority comes first, then the level of time used, and otherwise the order stays", () => {
    const jobs = [
      job({ workerMs: 1e6 }),
      job({ workerMs: 11_000 }),
      job({ workerMs: 0 }),
      job({ priority: 51, workerMs: 1e9 }),
    ];
    expect(jobs.toSorted((a, b) => compareJobs(a, b, 2))).toEqual([jobs[3], jobs[1], jobs[2], jobs[0]]);
  });

  test("a new job passes its equals in the queue, and no higher priority", () => {
    const [higher, fresh, old] = [job({ priority: 51 }), job({ workerMs: 0 }), job()].map((one) =>
      queuePriorityOf(one, 1000),
    );
    expect([higher, fresh, old]).toEqual([100, 101, 102]);
    // BullMQ would run a priority of 0 before everything.
    expect(queuePriorityOf({ priority: 100, workerMs: 0 }, 1000)).toBe(1);
  });

  test("at most four jobs are active, all of the highest priority that has work", () => {
    const [spent, low] = [job({ priority: 90, hasWork: false }), job({ priority: 10 })];
    const opening = job({ hasWork: false, isOpening: true });
    expect(activeJobs([spent, opening, low])).toEqual([opening]);
    expect(activeJobs([spent, low])).toEqual([low]);
    expect(activeJobs(Array.from({ length: 9 }, () => job()))).toHaveLength(4);
  });

  test("the job with the fewest tasks is next, until the queue is long enough", () => {
    const [many, few, none] = [job({ taskCount: 3 }), job(), job({ taskCount: 0 })];
    const full = new Map([[102, 2]]);
    expect(nextJob([many, few], new Map([[102, 1]]), capacity)).toBe(few);
    expect(nextJob([many, few], full, capacity)).toBeUndefined();
    expect(nextJob([many, few], full, { ...capacity, idle: 1 })).toBe(few);
    expect(nextJob([many, none], full, capacity)).toBe(none);
    expect(nextJob([many], new Map([[150, 9]]), capacity)).toBe(many);
    expect(nextJob([none], new Map(), { ...capacity, workers: 0 })).toBeUndefined();
  });
});

test("buckets are sized by measured cost, smaller at the end, and never leave a thread without a cell", () => {
  const cost = costAfter(guessedCost(6400), 100, 1000);
  expect(expectedCellMs(cost)).toBe(10);
  expect(expectedCellMs(costAfter(cost, 100, 3000))).toBe(20);
  expect([1e6, 300, 1].map((free) => bucketCells(cost, free, capacity))).toEqual([140, 70, 5.6]);
  expect(bucketCells(costAfter(cost, 1, 1e9), 1e6, { ...capacity, threads: 16 })).toBe(16);
});

test("a straggler gets up to two copies", () => {
  expect([isStraggler(250, 200, 1000), isStraggler(350, 200, 1000), isStraggler(1200, 9000, 1000)]).toEqual([
    false,
    true,
    true,
  ]);
  const at = (x: number, width: number) => ({
    id: "t",
    job: "j",
    kind: "trace" as const,
    frame: 1,
    rect: { x, y: 0, width, height: 8 },
  });
  expect(mayCopy(at(0, 32), [at(0, 32), at(0, 16), at(16, 16)])).toBe(true);
  expect(mayCopy(at(0, 32), [at(0, 32), at(0, 16), at(0, 8)])).toBe(false);
});

test("one machine cannot use up a task's attempts while there are others", () => {
  expect(shouldLeaveToOthers("a", ["a"], ["a", "b"])).toBe(false);
  expect(shouldLeaveToOthers("a", ["a", "a"], ["a", "b"])).toBe(true);
  expect(shouldLeaveToOthers("a", ["a", "a"], ["a"])).toBe(false);
  expect(shouldLeaveToOthers("a", ["a", "b", "a", "b"], ["a", "b"])).toBe(false);
});

test("crashes set a worker aside only if others manage the job", () => {
  expect([shouldSetAside(2, "worker", true), shouldSetAside(3, "crash", false)]).toEqual([false, false]);
  expect([shouldSetAside(3, "worker", false), shouldSetAside(3, "crash", true)]).toEqual([true, true]);
});
