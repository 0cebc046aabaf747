import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { Relay, Witness } from "./relay.js";
import { writeScene } from "./scenes.js";
import { until } from "./service.js";
import { TestFarm, type WorkerSetup } from "./test-farm.js";

/** A farm whose workers each talk through a relay, so that a test can stop a job in mid-course and break something. */
export class FaultyFarm {
  farm!: TestFarm;
  scene!: string;
  /** The EXR that `rayfarm render` makes of the scene. */
  local!: Buffer;
  readonly witness = new Witness();
  readonly relays = new Map<string, Relay>();

  /** Sets up one for the whole test file. After each test its jobs are removed, and its relays are open. */
  static forFile({ workers = ["a"], coordinatorArgs = ["--lease", "1.5"] } = {}): FaultyFarm {
    const self = new FaultyFarm();
    beforeAll(async () => {
      const farm = (self.farm = await TestFarm.create(coordinatorArgs));
      self.scene = await writeScene(farm);
      await Promise.all([
        farm.run("render", self.scene, "-o", "local.exr", "--threads", "1"),
        farm.startRedis(),
        farm.startCoordinator(),
        ...workers.map((name) => self.startWorker(name)),
      ]);
      self.local = await farm.read("local.exr");
      await farm.client.status();
    });
    afterEach(async () => {
      self.allowUploads(Infinity);
      await self.removeJobs();
      expect(self.witness.retraced.splice(0)).toEqual([]);
    });
    afterAll(async () => {
      for (const relay of self.relays.values()) relay.close();
      await self.farm.stop();
    });
    return self;
  }

  async startWorker(name: string, setup: WorkerSetup = {}) {
    if (!this.relays.has(name)) this.relays.set(name, await Relay.start(this.farm.url, this.witness));
    return this.farm.startWorker({ name, url: this.relay(name).url, ...setup });
  }

  relay(name: string): Relay {
    return this.relays.get(name)!;
  }

  worker(name: string) {
    return this.farm.workers.get(name)!;
  }

  allowUploads(count: number): void {
    for (const relay of this.relays.values()) relay.uploadsAllowed = count;
  }

  /** Submits the scene in 24 buckets. Resolves when some are stored, and the worker holds others that it cannot upload. */
  async midJob(worker = "a"): Promise<string> {
    this.allowUploads(0);
    const relay = this.relay(worker);
    relay.uploadsAllowed = 3;
    const { id } = await this.farm.submit(this.scene, {}, { bucket: 16 });
    await until("a job in mid-course", () => this.witness.acknowledged.length >= 3 && relay.uploadsWaiting > 0);
    return id;
  }

  async expectLocalBytes(job: string): Promise<void> {
    expect((await this.farm.result(job)).equals(this.local)).toBe(true);
  }

  async removeJobs(): Promise<void> {
    for (const { id } of (await this.farm.client.jobs()).jobs) await this.farm.client.remove(id);
    await until("the last uploads", () => [...this.relays.values()].every((relay) => relay.uploadsWaiting === 0));
    this.witness.acknowledged = [];
  }
}
