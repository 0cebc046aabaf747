import { once } from "node:events";
import { createServer, request, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { areaOf, intersect } from "@rayfarm/image";
import type { Rect } from "@rayfarm/protocol";
import { until } from "./service.js";

export type Damage = "duplicate" | "short" | "corrupt" | "cut short" | "lost answer";

interface Place {
  job: string;
  kind: string;
  frame: number;
  rect: Rect;
}

function placeOfUpload(path: string): Place {
  const { kind, ...numbers } = Object.fromEntries(new URL(path, "http://relay").searchParams);
  const [frame, x, y, width, height] = ["frame", "x", "y", "width", "height"].map((name) => Number(numbers[name]));
  return { job: /jobs\/(\w+)/.exec(path)![1], kind, frame, rect: { x, y, width, height } };
}

/** Sees what a farm's relays carry, to catch a bucket that is started after it was acknowledged. */
export class Witness {
  acknowledged: Place[] = [];
  readonly retraced: string[] = [];

  /** Among the first `count`. */
  has({ job, kind, frame, rect }: Place, count: number): boolean {
    return this.acknowledged
      .slice(0, count)
      .some(
        (old) => old.job === job && old.kind === kind && old.frame === frame && areaOf(intersect(old.rect, rect)) > 0,
      );
  }
}

/** Stands between a client and the coordinator, as a network that can be told to misbehave. */
export class Relay {
  /** Uploads past this many wait, which keeps a job in mid-course for as long as a test needs. */
  uploadsAllowed = Infinity;
  uploadsWaiting = 0;
  /** While it is set, nothing passes, and nothing says so. */
  isCut = false;
  /** Done to the next uploads, one each. */
  readonly damage: Damage[] = [];
  /** Requests and answers for such paths stop halfway, for good. */
  stall?: RegExp;
  stalled = 0;
  /** Each request that was passed on, with the status of its answer. */
  readonly seen: { method: string; path: string; status: number }[] = [];
  url = "";
  private readonly server = createServer((incoming, reply) => {
    this.carry(incoming, reply).catch(() => reply.destroy());
  });

  private constructor(
    private readonly target: string,
    private readonly witness: Witness,
  ) {}

  static async start(target: string, witness = new Witness()): Promise<Relay> {
    const relay = new Relay(target, witness);
    await once(relay.server.listen(0, "127.0.0.1"), "listening");
    relay.url = `http://127.0.0.1:${(relay.server.address() as AddressInfo).port}`;
    return relay;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async carry(incoming: IncomingMessage, reply: ServerResponse): Promise<void> {
    const { method = "", url: path = "" } = incoming;
    let body = await buffer(incoming);
    const wait = async (isFree: () => boolean) => {
      await until("the relay", () => reply.destroyed || isFree(), Infinity);
      if (reply.destroyed) throw new Error("The caller has gone.");
    };
    const isUpload = path.includes("/buckets?");
    if (isUpload) {
      this.uploadsWaiting++;
      await wait(() => this.uploadsAllowed > 0 && this.uploadsAllowed-- > 0).finally(() => this.uploadsWaiting--);
    }
    await wait(() => !this.isCut);

    const damage = isUpload ? this.damage.shift() : undefined;
    if (damage === "short") body = body.subarray(4);
    if (damage === "corrupt") body[body.length >> 1] ^= 1;
    const stalls = this.stall?.test(path) ?? false;
    const send = async (): Promise<[IncomingMessage, Buffer]> => {
      const outgoing = request(this.target + path, {
        method,
        headers: { ...incoming.headers, "content-length": body.length },
      });
      // A caller may also hang up after the answer has begun, when nothing else listens.
      outgoing.on("error", () => {});
      const hangUp = () => outgoing.destroy(new Error("The caller has gone."));
      reply.on("close", () => reply.writableEnded || hangUp());
      if (damage === "cut short") outgoing.write(body.subarray(0, body.length >> 1), hangUp);
      else if (stalls && body.length > 0) outgoing.write(body.subarray(0, body.length >> 1), () => this.stalled++);
      else outgoing.end(body);
      const [answer] = (await once(outgoing, "response")) as [IncomingMessage];
      this.seen.push({ method, path, status: answer.statusCode! });
      return [answer, await buffer(answer)];
    };

    const acknowledgedBefore = this.witness.acknowledged.length;
    if (damage === "duplicate") await Promise.all([send(), send()]);
    const [answer, content] = await send();
    const started = path.endsWith("/start") && JSON.parse(String(content)).task;
    if (started?.rect && this.witness.has(started, acknowledgedBefore)) this.witness.retraced.push(path);
    // A worker that a busy machine made late must join and upload again, which should not use up its allowance.
    if (isUpload && answer.statusCode === 410) this.uploadsAllowed++;
    if (isUpload && answer.statusCode === 204) this.witness.acknowledged.push(placeOfUpload(path));

    if (damage === "lost answer") throw new Error("The answer is lost.");
    await wait(() => !this.isCut);
    reply.writeHead(answer.statusCode!, answer.headers);
    if (stalls) reply.write(content.subarray(0, content.length >> 1), () => this.stalled++);
    else reply.end(content);
  }
}
