// The library inside other people's programs. Times and memory are in bench/library.bench.ts.
import { expect, onTestFinished, test } from "vitest";
import { Service } from "../farm/service.js";

const bundle = new URL("../../dist/index.js", import.meta.url).href;

/** Lists the render processes in `children`. */
const PRELUDE = `
  const { subscribe } = await import("node:diagnostics_channel");
  const children = [];
  subscribe("child_process", ({ process }) => children.push(process));
  const { render, renderFrames } = await import(${JSON.stringify(bundle)});
  const scene = { render: { width: 8, height: 8, samples: 1 }, objects: [{ type: "sphere" }] };
  const endless = { width: 2000, height: 2000, samples: 5000, threads: 1 };
`;

function host(program: string, options: string[] = [], env: NodeJS.ProcessEnv = {}): Service {
  const args = [...options, "--input-type=module", "-e", PRELUDE + program];
  const service = new Service(process.execPath, args, { env: { ...process.env, ...env } });
  onTestFinished(async () => {
    await service.kill();
  });
  return service;
}

async function printedBy(service: Service): Promise<string> {
  expect(await service.exited, service.stderr).toBe(0);
  return service.stdout.trim();
}

test("the host keeps its V8 flags and its debugger, reuses one process, and ends with a render half done", async () => {
  const service = host(
    `const { cachedDataVersionTag: flagsHash } = await import("node:v8");
     const before = flagsHash();
     await (await render(scene)).png();
     await renderFrames(scene, { frames: [1, 2] }).next();
     console.log(flagsHash() === before, children.length);`,
    ["--no-liftoff"],
    { NODE_OPTIONS: "--inspect=127.0.0.1:0", FORCE_COLOR: "0" },
  );
  expect(await printedBy(service)).toBe("true 1");
  expect(service.stderr).toMatch(/^Debugger listening.*\nFor help.*\n$/);
});

test("the render process ends with a host that is killed outright", async () => {
  const service = host(`await render(scene, { ...endless, onProgress: () => console.log("pid " + children[0].pid) });`);
  await service.printed("pid ");
  const pid = /pid (\d+)/.exec(service.stdout)![1];
  await service.kill("SIGKILL");
  // Where nothing reaps orphans, it stays as a zombie.
  const stateOf = async () => {
    const ps = new Service("ps", ["-o", "stat=", "-p", pid], {});
    await ps.exited;
    return ps.stdout.trim();
  };
  await expect.poll(stateOf, { timeout: 20_000 }).toMatch(/^(Z|$)/);
});

test("a render whose process dies rejects, and the next gets a new one", async () => {
  const service = host(
    `const killing = render(scene, { ...endless, onProgress: () => children[0].kill("SIGKILL") });
     console.log(await killing.catch((error) => error.message), String((await render(scene)).width));`,
  );
  expect(await printedBy(service)).toBe("The render process was killed, perhaps for lack of memory. 8");
});

test("it works in a worker thread", async () => {
  const inThread = `${PRELUDE} console.log(String((await render(scene)).width));`;
  const service = host(
    `const { Worker } = await import("node:worker_threads");
     new Worker(new URL(${JSON.stringify(`data:text/javascript,${encodeURIComponent(inThread)}`)}), { execArgv: [] });`,
  );
  expect(await printedBy(service)).toBe("8");
});
