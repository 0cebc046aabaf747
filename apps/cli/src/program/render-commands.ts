import type { Command } from "commander";
import { declare } from "./declare.js";
import {
  addBlenderOptions,
  addJobOptions,
  addOutputOptions,
  addSceneOptions,
  FRAMES_OPTION,
  JSON_OPTION,
  THREADS_OPTION,
} from "./flags.js";
import * as values from "./values.js";

export function declareRenderCommands(program: Command): void {
  program.commandsGroup("Rendering:");

  const render = declare(program, {
    usage: "render <scene...>",
    summary: "Render scene files or models on this machine",
    examples: [
      "render model.glb -o model.png",
      "render shot.yaml --frames 1-48 -o 'out/####.exr' -o shot.mp4",
      "render models/*.glb --view front --view top --variant all --background '#fff' -o '{name}-{variant}-{view}.webp'",
    ],
    load: () => import("../commands/render.js"),
  })
    .option(...FRAMES_OPTION)
    .option(...THREADS_OPTION)
    .option("--watch", "render again whenever the scene's files change, coarse picture first");
  addOutputOptions(render, { required: true });
  addSceneOptions(render);

  const submit = declare(program, {
    usage: "submit <scene...>",
    summary: "Render on the farm; with -o, wait and download",
    examples: ["submit shot.glb --frames 1-240 -o 'out/####.exr' -o shot.mp4", "submit hall.yaml --priority 80"],
    load: () => import("../commands/submit.js"),
  }).option(...FRAMES_OPTION);
  addJobOptions(submit);
  addOutputOptions(submit, { required: false });
  addSceneOptions(submit);

  const turntable = declare(program, {
    usage: "turntable <model...>",
    summary: "Render models turning once, in a studio",
    examples: [
      "turntable chair.glb -o chair.mp4",
      "turntable models/*.glb --frames 36 --transparent -o 'out/{name}/####.png' --farm --json",
    ],
    load: () => import("../commands/turntable.js"),
  })
    .option("--frames <n>", "how many frames the turn takes", values.whole(1, 100_000), 36)
    .option("--farm", "render on the farm")
    .option(...THREADS_OPTION);
  addJobOptions(turntable);
  addOutputOptions(turntable, { required: true });
  addSceneOptions(turntable);

  const check = declare(program, {
    usage: "check <scene...>",
    summary: "Validate scenes; list their files, triangles and memory",
    examples: ["check hall.yaml models/*.glb"],
    load: () => import("../commands/check.js"),
  })
    .option(...FRAMES_OPTION)
    .option(...JSON_OPTION);
  addSceneOptions(check);

  const exporting = declare(program, {
    usage: "export <scene>",
    summary: "Write a .blend as a folder that renders with no Blender",
    examples: ["export shot.blend -o shot --frames 1-24"],
    load: () => import("../commands/export.js"),
  })
    .requiredOption("-o, --output <folder>", "gets scene.json and its files")
    .option(...FRAMES_OPTION)
    .option("--camera <name>", "look through this camera, whatever the markers say", values.repeated)
    .option("--pass <name>", "motion also exports what motion vectors need", values.repeated)
    .option("--allow-missing", "export without the files that are missing, with a warning")
    .option(...JSON_OPTION);
  addBlenderOptions(exporting);

  declare(program, {
    usage: "addon",
    summary: "Write the Blender extension, which renders and submits from a panel",
    examples: ["addon -o rayfarm.zip"],
    load: () => import("../commands/addon.js"),
  }).requiredOption("-o, --output <file>", "a .zip, for Blender's Install from Disk");

  declare(program, {
    usage: "init [file]",
    summary: "Write a commented starter scene (default: scene.yaml)",
    examples: ["init", "init hall.yaml"],
    load: () => import("../commands/init.js"),
  });
}
