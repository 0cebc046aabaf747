import { readdir, readFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "@rayfarm/api/errors";
import { writeAtomically } from "@rayfarm/api/outputs/atomic";
import { VERSION } from "@rayfarm/protocol/version";
import { pythonFolder } from "@rayfarm/scene";
import { zipSync } from "fflate";
import { say } from "../terminal/print.js";

export async function run({ output }: { output: string }): Promise<void> {
  if (!/\.zip$/i.test(output)) throw new UsageError(`The output ${output} should end in .zip, as Blender expects.`);
  const folder = pythonFolder("extension");
  const files: Record<string, Uint8Array> = {};
  for (const name of await readdir(folder)) {
    if (!/\.(py|toml)$/.test(name)) continue;
    const text = await readFile(join(folder, name), "utf8");
    files[name] = Buffer.from(name.endsWith(".toml") ? text.replace(/^version = .*/m, `version = "${VERSION}"`) : text);
  }
  // A Blender that is started from a desktop seldom has Node on its PATH.
  files["command.json"] = Buffer.from(JSON.stringify([process.execPath, await realpath(process.argv[1])]));
  await writeAtomically(output, (partial) => writeFile(partial, zipSync(files)));
  say(`Wrote ${output}. Drag it into Blender, and find the Rayfarm panel in Render Properties.`);
}
