/** Has a real Blender render shader nodes into the emission of cards. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NODE_TYPES } from "@rayfarm/scene/graph";
import { type NodeCase, PROBES } from "../src/nodes/testing/node-case.js";

/** A row of the picture, from the bottom up: one output of one case, with a colour for each probe. */
interface CardRow {
  name: string;
  output: string;
  colors: number[][];
}

interface Cards {
  version: string;
  rows: CardRow[];
}

/** Runs a script on a job, as a JSON file that the script writes its answer over. */
export function askBlender(blender: string, script: string, job: object): unknown {
  const folder = mkdtempSync(join(tmpdir(), "rayfarm-cards-"));
  try {
    const file = join(folder, "job.json");
    writeFileSync(file, JSON.stringify(job));
    const options = ["--background", "--factory-startup", "--threads", "1", "--python-exit-code", "1"];
    execFileSync(blender, [...options, "--python", script, "--", file], { encoding: "utf8", maxBuffer: 1 << 28 });
    return JSON.parse(readFileSync(file, "utf8"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

interface CardOptions {
  /** Where to save the scene too. */
  blend?: string;
  /** Added to every colour, for a renderer that emits nothing negative. */
  lift?: number;
}

export function renderCards(blender: string, cases: readonly NodeCase[], options: CardOptions = {}): Cards {
  const cards = cases.map((one) => {
    // In Blender, the version decides the hash.
    const { hash: _, ...node } = one.node;
    return { ...one, node, outputs: one.outputs ?? Object.keys(NODE_TYPES[node.type].outputs) };
  });
  return askBlender(blender, join(import.meta.dirname, "node_cards.py"), {
    cards,
    probes: PROBES,
    ...options,
  }) as Cards;
}
