import { EventEmitter } from "node:events";
import { hasEnded } from "@rayfarm/protocol";
import type { Heartbeat, JoinRequest, Orders } from "@rayfarm/protocol/worker";
import { printable } from "@rayfarm/scene/error";
import type { Logger } from "pino";
import type { Jobs } from "../jobs/jobs.js";
import { Refusal } from "../refusal.js";
import { Member } from "./member.js";

const HEARTBEATS_PER_LEASE = 3;

/** How long a lost worker stays in the list. */
const REMEMBERED_MS = 10 * 60_000;

/** The workers: who is there, and what each must be told. */
export class Roster extends EventEmitter<{ gone: [Member, how: "left" | "lost"] }> {
  private readonly byId = new Map<string, Member>();

  constructor(
    private readonly jobs: Jobs,
    readonly leaseMs: number,
    private readonly log: Logger,
  ) {
    super();
    jobs.on("rescheduled", ({ record }) => {
      if (!hasEnded(record.state)) return;
      for (const member of this.byId.values()) if (member.loaded.has(record.id)) member.wake?.();
    });
  }

  all(): Member[] {
    return [...this.byId.values()];
  }

  join({ id, name, threads }: JoinRequest): Member {
    // A restarted worker takes its own place in the list.
    for (const other of this.byId.values()) if (other.isLost && other.name === name) this.byId.delete(other.id);
    const member = this.byId.get(id) ?? new Member(id, name, threads);
    this.byId.set(id, member);
    member.isLost = false;
    this.log.info({ worker: name, threads }, "Worker joined");
    return this.present(id);
  }

  /** The worker that is calling. */
  present(id: string): Member {
    const member = this.byId.get(id);
    if (!member || member.isLost) throw new Refusal(410, "This worker must join again.");
    member.lastSeenAt = Date.now();
    member.deadline = member.lastSeenAt + this.leaseMs;
    return member;
  }

  leave(member: Member): void {
    this.byId.delete(member.id);
    member.isLost = true;
    member.wake?.();
    this.log.info({ worker: member.name }, "Worker left");
    this.emit("gone", member, "left");
  }

  /** A dead process drops its connection, which tells sooner than silence. A live one calls again at once. */
  noteHangUp(member: Member): void {
    member.deadline = Math.min(member.deadline, Date.now() + this.leaseMs / HEARTBEATS_PER_LEASE);
  }

  /** Waits until there is news for the worker, or its next heartbeat is due. */
  async orders(member: Member, beat: Heartbeat): Promise<Orders> {
    member.wake?.();
    member.complaint = beat.problem && printable(beat.problem);
    member.isDraining ||= beat.mode === "drain";
    const tasks = [...member.assignments].map(({ task }) => task);
    member.loaded = new Set([...beat.jobs, ...tasks.map(({ job }) => job)]);
    for (const id of beat.tasks) if (!tasks.some((task) => task.id === id)) member.aborts.add(id);

    if (member.aborts.size === 0 && this.needless(member).length === 0 && member.mode === beat.mode) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, this.leaseMs / HEARTBEATS_PER_LEASE);
        member.wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    const abort = [...member.aborts];
    member.aborts.clear();
    return { abort, unload: this.needless(member), mode: member.mode };
  }

  drain(idOrName: string): Member[] {
    const members = this.all().filter(({ id, name, isLost }) => !isLost && (id === idOrName || name === idOrName));
    if (members.length === 0) throw new Refusal(404, `There is no worker ${JSON.stringify(idOrName)}.`);
    for (const member of members) {
      member.isDraining = true;
      member.wake?.();
    }
    return members;
  }

  sweep(now: number): void {
    for (const member of this.byId.values()) {
      if (member.isLost) {
        if (now - member.lastSeenAt > REMEMBERED_MS) this.byId.delete(member.id);
      } else if (now > member.deadline) {
        member.isLost = true;
        this.log.warn({ worker: member.name }, "Worker lost");
        this.emit("gone", member, "lost");
      } else if (member.rest && now > member.rest.until) {
        member.rest = undefined;
        member.wake?.();
      }
    }
  }

  close(): void {
    for (const member of this.byId.values()) member.wake?.();
  }

  private needless(member: Member): string[] {
    return [...member.loaded].filter((id) => hasEnded(this.jobs.get(id)?.record.state ?? "cancelled"));
  }
}
