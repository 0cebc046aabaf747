import { randomBytes } from "node:crypto";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { connect, downloadFrame, hasEnded, submitScene } from "@rayfarm/protocol/node";
import type { FarmClient, FarmWorker, Job, PictureQuery, SubmitOptions } from "@rayfarm/protocol/node";
import { inspectScene, localSource, type Overrides } from "@rayfarm/scene";
import { Redis } from "ioredis";
import { freePort, Service, until } from "./service.js";

const RAYFARM = fileURLToPath(new URL("../../node_modules/.bin/rayfarm", import.meta.url));

const secret = () => randomBytes(16).toString("hex");

export interface WorkerSetup {
  name?: string;
  threads?: number;
  /** Where it finds the coordinator. */
  url?: string;
  args?: string[];
}

/** Redis, a coordinator and workers, as real processes with a temporary folder. Each can be killed and started again. */
export class TestFarm {
  readonly token = secret();
  readonly workerToken = secret();
  readonly redisPassword = secret();
  readonly url: string;
  readonly redisUrl: string;
  readonly data: string;
  /** What the `rayfarm` command needs to use this farm. */
  readonly env: NodeJS.ProcessEnv;
  /** Waits out a restart of the coordinator. */
  readonly client: FarmClient;
  redis!: Service;
  coordinator!: Service;
  /** By name. */
  readonly workers = new Map<string, Service>();
  private readonly services: Service[] = [];
  private readonly stopping = new AbortController();
  private workerCount = 0;

  private constructor(
    readonly folder: string,
    readonly port: number,
    readonly redisPort: number,
    public coordinatorArgs: string[],
  ) {
    this.url = `http://127.0.0.1:${port}`;
    this.redisUrl = `redis://:${this.redisPassword}@127.0.0.1:${redisPort}`;
    this.data = join(folder, "data");
    const tokens = { RAYFARM_TOKEN: this.token, RAYFARM_WORKER_TOKEN: this.workerToken };
    this.env = {
      ...process.env,
      ...tokens,
      RAYFARM_URL: this.url,
      RAYFARM_HOME: join(folder, "home"),
      RAYFARM_SUMS_CACHE_GIB: "0",
    };
    this.client = connect({ url: this.url, token: this.token, signal: this.stopping.signal });
  }

  /** Starts nothing yet. */
  static async create(coordinatorArgs: string[] = []): Promise<TestFarm> {
    const folder = await mkdtemp(join(tmpdir(), "rayfarm-test-"));
    return new TestFarm(folder, await freePort(), await freePort(), coordinatorArgs);
  }

  /** Resolves when the workers have joined. They are named w1, w2 and so on, and have one thread each. */
  static async start({ workers = 1, coordinatorArgs = [] as string[] } = {}): Promise<TestFarm> {
    const farm = await TestFarm.create(coordinatorArgs);
    try {
      const names = Array.from({ length: workers }, () => farm.spawnWorker());
      await Promise.all([farm.startRedis(), farm.startCoordinator()]);
      await farm.client.status();
      await Promise.all(names.map((name) => farm.joined(name)));
      return farm;
    } catch (error) {
      await farm.stop();
      throw error;
    }
  }

  /** It keeps nothing on disk, so it always starts empty. */
  async startRedis(args: string[] = []): Promise<void> {
    const settings = ["--bind", "127.0.0.1", "--port", String(this.redisPort), "--requirepass", this.redisPassword];
    this.redis = this.launch("redis-server", [...settings, "--save", "", "--dir", this.folder, ...args]);
    await this.redis.printed("Ready to accept connections");
  }

  async redisCommand(command: string, ...args: string[]): Promise<unknown> {
    const redis = new Redis(this.redisUrl);
    return redis.call(command, ...args).finally(() => redis.disconnect());
  }

  async startCoordinator(): Promise<void> {
    const place = ["--redis", this.redisUrl, "--data", this.data, "--port", String(this.port)];
    this.coordinator = this.spawn(["coordinator", ...place, ...this.coordinatorArgs]);
    await this.coordinator.printed("Coordinator listening");
  }

  /** Runs any program until the farm stops. */
  launch(command: string, args: string[], env: NodeJS.ProcessEnv = {}): Service {
    const service = new Service(command, args, { cwd: this.folder, env: { ...this.env, ...env } });
    this.services.push(service);
    return service;
  }

  /** Gives its name, without waiting for it to join. */
  spawnWorker({ name = `w${++this.workerCount}`, threads = 1, url = this.url, args = [] }: WorkerSetup = {}): string {
    const setup = ["--name", name, "--threads", String(threads), "--cache", this.cacheOf(name), ...args];
    this.workers.set(name, this.spawn(["worker", ...setup], { RAYFARM_URL: url }));
    return name;
  }

  async startWorker(setup?: WorkerSetup): Promise<Service> {
    return this.joined(this.spawnWorker(setup));
  }

  async joined(name: string): Promise<Service> {
    const worker = this.workers.get(name)!;
    await worker.printed("Joined the farm");
    return worker;
  }

  cacheOf(worker: string): string {
    return join(this.folder, `cache-${worker}`);
  }

  async worker(name: string): Promise<FarmWorker | undefined> {
    return (await this.client.workers()).findLast((worker) => worker.name === name);
  }

  /** Runs the `rayfarm` command in the farm's folder. */
  spawn(args: string[], env: NodeJS.ProcessEnv = {}): Service {
    return this.launch(process.execPath, [RAYFARM, ...args], env);
  }

  /** Runs the `rayfarm` command, which must succeed, and gives its stdout. */
  async run(...args: string[]): Promise<string> {
    const command = this.spawn(args);
    if ((await command.exited) !== 0) throw new Error(`rayfarm ${args.join(" ")} failed:\n${command.stderr}`);
    return command.stdout;
  }

  /** Writes a file in the farm's folder, an object as JSON, and gives its path. */
  async write(name: string, content: string | Uint8Array | object): Promise<string> {
    const path = join(this.folder, name);
    await writeFile(
      path,
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    return path;
  }

  read(name: string): Promise<Buffer> {
    return readFile(join(this.folder, name));
  }

  async submit(scene: string, overrides: Overrides = {}, options?: SubmitOptions): Promise<Job> {
    const source = localSource(scene, overrides);
    const { files, frames } = await inspectScene(source);
    return submitScene(this.client, source, files, { frames, ...options });
  }

  /** The job, once it is as wanted. */
  jobWhen(id: string, isWanted: (job: Job) => unknown, timeoutMs?: number): Promise<Job> {
    let job: Job | undefined;
    const look = async () => (await isWanted((job = await this.client.job(id)))) && job;
    return (until(`job ${id}`, look, timeoutMs) as Promise<Job>).catch((error: Error) => {
      const log = this.coordinator.stderr.slice(-3000);
      throw new Error(`${error.message} It stands at ${JSON.stringify(job)}\n${log}`);
    });
  }

  /** Waits for the job, which must succeed, and gives a frame's file. */
  async result(id: string, { frame = 1, ...query }: PictureQuery & { frame?: number } = {}): Promise<Buffer> {
    const { state, error } = await this.jobWhen(id, (job) => hasEnded(job.state));
    if (state !== "done") throw new Error(`Job ${id} is ${state}: ${error}`);
    return downloadFrame(this.client, { job: id, frame, format: "exr", ...query }, (chunks) => buffer(chunks));
  }

  /** Calls the API directly, with the user token unless `headers` say otherwise. */
  fetch(
    path: string,
    init: Omit<RequestInit, "headers"> & { headers?: Record<string, string>; duplex?: "half" } = {},
  ): Promise<Response> {
    return fetch(this.url + path, { ...init, headers: { authorization: `Bearer ${this.token}`, ...init.headers } });
  }

  /** A sample from `/metrics`, by its name and any labels. */
  async metric(name: string): Promise<number> {
    const lines = (await (await this.fetch("/metrics")).text()).split("\n");
    return Number(lines.find((line) => line.startsWith(`rayfarm_${name} `))?.split(" ")[1]);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.services.map((service) => service.kill()));
    await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
