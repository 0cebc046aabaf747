import { setFlagsFromString } from "node:v8";
import type { Module } from "./module.js";

/**
 * V8 options to turn off while compiling. By default it first makes baseline code, which is several times slower,
 * and optimises later. Unrolling doubles the time to compile and gains nothing on loops as long as ours.
 */
const UNWANTED = ["liftoff", "wasm-dynamic-tiering", "wasm-lazy-compilation", "wasm-loop-unrolling"];

// Inlining takes as long, and we inline what is worth it while staging. Node 20 has it off already.
if (!process.versions.node.startsWith("20.")) UNWANTED.push("wasm-inlining", "wasm-loop-peeling");

// On x86 the processor checks bounds for free. On Arm, V8 spends three or four instructions on each access (since
// Node 22, on each store). Without them a stray access still stays within the memory's own address space, but ends
// the process where it would have thrown.
if (process.arch === "arm64") UNWANTED.push("wasm-bounds-checks");

/** Compiles straight to optimised code. */
export function compile(module: Module): WebAssembly.Module {
  const bytes = module.encode();
  for (const flag of UNWANTED) setFlagsFromString(`--no-${flag}`);
  try {
    return new WebAssembly.Module(bytes);
  } finally {
    for (const flag of UNWANTED) setFlagsFromString(`--${flag}`);
  }
}
