import { setTimeout as sleep } from "node:timers/promises";
import { type Accessor, Document, NodeIO } from "@gltf-transform/core";
import { torus } from "../test/cli/models.js";
import { editedShot } from "../test/farm/scenes.js";
import type { TestFarm } from "../test/farm/test-farm.js";
import type { Benchmark } from "./benchmark.js";
import { mebibytes, quantile, report, seconds, withFarm } from "./farm/figures.js";
import { cpuSecondsOf, usageOf } from "./farm/usage.js";

const CACHED = { RAYFARM_SUMS_CACHE_GIB: "4" };

/** Runs a command with the local cache switched on, and gives its JSON. */
async function run(farm: TestFarm, line: string): Promise<{ id: string; samplesTraced: number }> {
  const command = farm.spawn([...line.split(" "), "--json"], CACHED);
  if ((await command.exited) !== 0) throw new Error(command.stderr);
  return JSON.parse(command.stdout);
}

async function steps(farm: TestFarm, command: string, [width, height]: number[]): Promise<void> {
  const step = async (what: string, options: string, unit: number, goal: string): Promise<void> => {
    let traced = 0;
    const line = `${command} shot.json --size ${width}x${height} ${options}`;
    const took = await seconds(async () => (traced = (await run(farm, line)).samplesTraced));
    report(`${command}: ${what}`, `${traced / width / height / unit} in ${took.toFixed(2)} s`, goal);
  };
  await farm.write("shot.json", editedShot(0));
  await step("frames traced of 24", `--frames 1-24 -o ${command}/##.png`, 8, "24");
  await farm.write("shot.json", editedShot(1));
  await step("after an edit to the last four", `--frames 1-24 -o ${command}/##.png`, 8, "4");
  await step("samples traced for 64", "--seed 1 --samples 64 -o a.png", 1, "64");
  await step("then for 256", "--seed 1 --samples 256 -o a.png", 1, "192");
  await step(
    "with another exposure and tone map",
    "--seed 1 --samples 256 --exposure 1 --tone-map agx -o a.png",
    1,
    "0",
  );
  await step("denoised", "--seed 1 --samples 256 --denoise -o a.png", 1, "0");
}

async function interrupted(farm: TestFarm, size: string, samples: number): Promise<void> {
  const line = (seed: number): string => `render shot.json --size ${size} --samples ${samples} --seed ${seed} -o b.png`;
  const whole = await cpuSecondsOf(() => run(farm, line(2)));
  const inTwo = await cpuSecondsOf(async () => {
    const killed = farm.spawn(line(3).split(" "), CACHED);
    while (usageOf(killed).cpuSeconds < 0.8 * whole) await sleep(50);
    await killed.kill();
    await run(farm, line(3));
  });
  report(`processor time lost by a kill at 80% of ${whole.toFixed(0)} s`, `${(inTwo - whole).toFixed(1)} s`, "30 s");
}

async function costOfKeeping(farm: TestFarm, size: string): Promise<void> {
  const ratios = [];
  for (let seed = 10; seed < 15; seed++) {
    const line = `render shot.json --size ${size} --samples 64 --seed ${seed} -o c.png`;
    const without = await cpuSecondsOf(() => farm.run(...line.split(" ")));
    ratios.push((await cpuSecondsOf(() => run(farm, line))) / without);
  }
  report("processor time with the cache against without", `${quantile(ratios, 0.5).toFixed(3)} times`, "1.02");
}

/** A ring that swells for a second, so that every frame needs a new tree. */
function swelling(triangleCount: number): Promise<Uint8Array> {
  const { vertices, triangles } = torus(triangleCount);
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type: "SCALAR" | "VEC3", array: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>): Accessor =>
    document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const positions = Float32Array.from(vertices.flat());
  const moves = positions.map((value) => 0.1 * Math.sin(9 * value));
  const primitive = document
    .createPrimitive()
    .setAttribute("POSITION", accessor("VEC3", positions))
    .setIndices(accessor("SCALAR", Uint32Array.from(triangles.flat())))
    .addTarget(document.createPrimitiveTarget().setAttribute("POSITION", accessor("VEC3", moves)));
  const node = document.createNode().setMesh(document.createMesh().addPrimitive(primitive).setWeights([0]));
  document.createScene().addChild(node);
  const [input, output] = [0, 1].map(() => accessor("SCALAR", Float32Array.of(0, 1)));
  const sampler = document.createAnimationSampler().setInput(input).setOutput(output);
  const channel = document.createAnimationChannel().setTargetNode(node).setTargetPath("weights").setSampler(sampler);
  document.createAnimation().addSampler(sampler).addChannel(channel);
  return new NodeIO().writeBinary(document);
}

async function deforming(farm: TestFarm, triangles: number, size: string): Promise<void> {
  await farm.write("swelling.glb", await swelling(triangles));
  const line = (command: string): string[] =>
    `${command} swelling.glb --frames 1-24 --size ${size} --samples 16 -o swelling-${command}/##.png`.split(" ");
  const local = await cpuSecondsOf(() => farm.run(...line("render"), "--threads", "1"));
  const before = await farm.metric("frame_loads_total");
  const services = [farm.coordinator, farm.redis, ...farm.workers.values()];
  const onFarm = await cpuSecondsOf(() => farm.run(...line("submit")), services);
  report("loads of 24 deforming frames on 4 workers", String((await farm.metric("frame_loads_total")) - before), "24");
  report(`their processor time against a local ${local.toFixed(1)} s`, `${(onFarm / local).toFixed(3)} times`, "1.15");
}

async function disk(farm: TestFarm, size: string): Promise<void> {
  const { id } = await run(farm, `submit shot.json --size ${size} --frames 1-2 --seed 4 --denoise -o disk/##.exr`);
  const exrBytes = (await farm.read("disk/01.exr")).length + (await farm.read("disk/02.exr")).length;
  const { bytes } = await farm.client.job(id);
  report(
    `two denoised frames of ${size} on the farm's disk`,
    `${mebibytes(bytes)}, ${bytes / exrBytes} times their EXRs`,
    "1",
  );
}

const PARTS: Record<string, (farm: TestFarm, quick: boolean) => Promise<void>> = {
  local: (farm, quick) => steps(farm, "render", quick ? [96, 54] : [640, 360]),
  farm: (farm, quick) => steps(farm, "submit", quick ? [96, 54] : [640, 360]),
  kill: (farm, quick) => interrupted(farm, "640x360", quick ? 128 : 2048),
  keeping: (farm, quick) => costOfKeeping(farm, quick ? "320x180" : "1280x720"),
  deforming: (farm, quick) => deforming(farm, quick ? 100_000 : 1_000_000, quick ? "128x128" : "640x360"),
  disk: (farm, quick) => disk(farm, quick ? "320x180" : "3840x2160"),
};

export default {
  description: `what a second render traces, loads and stores. Arguments: any of ${Object.keys(PARTS).join(", ")}`,
  run: ({ quick, args }) =>
    withFarm(4, async (farm) => {
      await farm.write("shot.json", editedShot(1));
      for (const [name, part] of Object.entries(PARTS))
        if (args.length === 0 || args.includes(name)) await part(farm, quick);
    }),
} satisfies Benchmark;
