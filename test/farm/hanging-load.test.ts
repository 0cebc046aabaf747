import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { writeScene } from "./scenes.js";
import { TestFarm } from "./test-farm.js";

/** Stands in for a decoder with a fault: a file's first line says how reading it misbehaves. */
const FAULTY_READER = `
  import fs from "node:fs/promises";
  import { syncBuiltinESMExports } from "node:module";
  const { readFile } = fs;
  fs.readFile = async (...request) => {
    const bytes = await readFile(...request);
    const start = String(bytes.slice(0, 8));
    if (start === "# spins\\n") for (;;);
    if (start === "# waits\\n") await new Promise(() => {});
    if (start === "# slow!\\n") setImmediate(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4000));
    return bytes;
  };
  syncBuiltinESMExports();
`;

const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const overrides = { width: 8, height: 8, samples: 1 };

let farm: TestFarm;
const submit = (name: string, text: string) => farm.client.submitFile(new File([text], name), { overrides });

beforeAll(async () => {
  farm = await TestFarm.start({ workers: 0 });
  farm.env.NODE_OPTIONS = `--import ${pathToFileURL(await farm.write("faulty-reader.mjs", FAULTY_READER)).href}`;
  await farm.startWorker({ args: ["--load-timeout", "0.5"] });
});
afterAll(() => farm.stop());

test.each(["spins", "waits"])("a load that %s for good fails its job, and the queue goes on", async (how) => {
  const bad = await submit("bad.obj", `# ${how}\n${TRIANGLE}`);
  const good = await farm.submit(await writeScene(farm), { seed: how.charCodeAt(0) });
  await expect(farm.result(bad.id)).rejects.toThrow(/failed: bad\.obj: loading had not ended after \d+ s/);
  await farm.result(good.id);
  expect(await farm.worker("w1")).toMatchObject({ problem: null });
});

test("a large file may take many times as long", async () => {
  const { id } = await submit("large.obj", `# slow!\n${TRIANGLE}${`#${"-".repeat(1022)}\n`.repeat(16 << 10)}`);
  await farm.result(id);
  const { startedAt, endedAt } = await farm.client.job(id);
  expect(endedAt! - startedAt!).toBeGreaterThan(4000);
});
