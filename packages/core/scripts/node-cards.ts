/** Has a real Blender render shader nodes into the emission of cards. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NODE_TYPES } from "@rayfarm/scene/graph";
import { type NodeCase, PROBES } from "../src/nodes/testing/node-case.js";

/** A row of the picture, from the bottom up: one output of one case, with a colour for each probe. */
export interface CardRow {
  name: string;
  output: string;
  colors: number[][];
}

/** With `blend`, it also saves the scene there. */
export function renderCards(
  blender: string,
  cases: readonly NodeCase[],
  blend?: string,
): { version: string; rows: CardRow[] } {
  const cards = cases.map((one) => {
    // Rayfarm's name for Blender's version.
    const { hash: _, ...node } = one.node;
    return { ...one, node, outputs: one.outputs ?? Object.keys(NODE_TYPES[node.type].outputs) };
  });
  const folder = mkdtempSync(join(tmpdir(), "rayfarm-cards-"));
  try {
    const job = join(folder, "job.json");
    writeFileSync(job, JSON.stringify({ cards, probes: PROBES, blend }));
    const script = ["--python-exit-code", "1", "--python", join(import.meta.dirname, "node_cards.py")];
    execFileSync(blender, ["--background", "--factory-startup", "--threads", "1", ...script, "--", job], {
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    return JSON.parse(readFileSync(job, "utf8")) as { version: string; rows: CardRow[] };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
