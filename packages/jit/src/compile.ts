import { setFlagsFromString } from "node:v8";
import { isConfined } from "./instance.js";
import type { Module } from "./module.js";

/**
 * V8 options to turn off while compiling. By default it first makes baseline code, which is several times slower,
 * and optimises later. Unrolling doubles the time to compile and gains nothing on loops as long as ours.
 */
const UNWANTED = ["liftoff", "wasm-dynamic-tiering", "wasm-lazy-compilation", "wasm-loop-unrolling"];

// Inlining takes as long, and we inline what is worth it while staging. It is on from V8 13 (Node 24); V8 12 has no such
// option, and prints a complaint of any that it does not know.
const v8Major = Number.parseInt(process.versions.v8);
if (v8Major >= 12) UNWANTED.push("wasm-loop-peeling");
if (v8Major >= 13) UNWANTED.push("wasm-inlining");

/** Compiles straight to optimised code. It sets V8's flags, so call it only in a process of our own. */
export function compile(module: Module): WebAssembly.Module {
  const bytes = module.encode();
  const unwanted = isConfined() ? [...UNWANTED, "wasm-bounds-checks"] : UNWANTED;
  for (const flag of unwanted) setFlagsFromString(`--no-${flag}`);
  try {
    return new WebAssembly.Module(bytes);
  } finally {
    for (const flag of unwanted) setFlagsFromString(`--${flag}`);
  }
}
