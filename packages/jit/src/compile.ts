import { setFlagsFromString } from "node:v8";
import type { Module } from "./module.js";

/**
 * V8 options to turn off while compiling. By default it first makes baseline code, which is several times slower,
 * and optimises later. Unrolling doubles the time to compile and gains nothing on loops as long as ours.
 */
const UNWANTED = ["liftoff", "wasm-dynamic-tiering", "wasm-lazy-compilation", "wasm-loop-unrolling"];

// Elsewhere the processor checks bounds for free. Here V8 spends three instructions on each access; without them a
// stray one still stays within the memory's 4 GiB of address space, but ends the process where it would have thrown.
if (process.arch === "arm64" && process.versions.node.startsWith("20.")) UNWANTED.push("wasm-bounds-checks");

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
