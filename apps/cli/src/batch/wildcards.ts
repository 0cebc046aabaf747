import { existsSync } from "node:fs";
import { isAbsolute, sep } from "node:path";

const WILDCARDS = /([*?]+)/;

/** Expands `*`, `**` and `?`, as Windows' shells do not. What matches nothing stays, to be reported as missing. */
export async function expandWildcards(inputs: string[]): Promise<string[]> {
  return (await Promise.all(inputs.map(expand))).flat();
}

async function expand(input: string): Promise<string[]> {
  if (!WILDCARDS.test(input) || existsSync(input)) return [input];
  const { escapePath, glob } = await import("tinyglobby");
  const pieces = input.replaceAll(sep, "/").split(WILDCARDS);
  const pattern = pieces.map((piece, i) => (i % 2 === 0 ? escapePath(piece) : piece)).join("");
  const found = await glob(pattern, { absolute: isAbsolute(input), expandDirectories: false });
  return found.length > 0 ? found.sort() : [input];
}
