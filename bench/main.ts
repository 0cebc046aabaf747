// Runs benchmarks by name: each `bench/NAME.bench.ts` default-exports a `Benchmark`.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import type { Benchmark } from "./benchmark.js";

const SUFFIX = ".bench.ts";
const USAGE = "Usage: npm run bench -- [NAME...] [--quick] [--list] [-- ARGUMENTS FOR THE BENCHMARK]";

// A render that is timed again must be traced again.
process.env.RAYFARM_SUMS_CACHE_GIB = "0";

const words = process.argv.slice(2);
const ownCount = words.includes("--") ? words.indexOf("--") : words.length;
const { values, positionals } = parseArgs({
  args: words.slice(0, ownCount),
  options: { quick: { type: "boolean", default: false }, list: { type: "boolean", default: false } },
  allowPositionals: true,
  strict: false,
});

const known = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length))
  .sort();

async function load(name: string): Promise<Benchmark> {
  return ((await import(`./${name}${SUFFIX}`)) as { default: Benchmark }).default;
}

if (values.list || Object.keys(values).length > 2 || positionals.some((name) => !known.includes(name))) {
  console.log(`${USAGE}\n`);
  for (const name of known) console.log(`  ${name.padEnd(20)} ${(await load(name)).description}`);
  process.exitCode = values.list ? 0 : 2;
} else {
  console.log(`Node ${process.version} on ${process.arch}, ${availableParallelism()} x ${cpus()[0]?.model}`);
  for (const name of positionals.length > 0 ? positionals : known) {
    const benchmark = await load(name);
    console.log(`\n## ${name}: ${benchmark.description}`);
    await benchmark.run({ quick: values.quick === true, args: words.slice(ownCount + 1) });
  }
}
