import type { Command } from "commander";
import { declare } from "./declare.js";
import { addOutputOptions, JSON_OPTION } from "./flags.js";
import * as values from "./values.js";

const ACTIONS = {
  pause: "Stop handing out a job's buckets",
  resume: "Go on with a paused job",
  cancel: "Stop a job, keeping what it has finished",
  retry: "Go on with a failed or cancelled job",
};

export function declareJobCommands(program: Command): void {
  program.commandsGroup("Jobs (the start of an id is enough):");

  declare(program, {
    usage: "status [job]",
    summary: "List the farm's jobs, or describe one",
    examples: ["status", "status 3f2a --json"],
    load: () => import("../commands/status.js"),
  })
    .option("--all", "list every job, and not only the first 100")
    .option(...JSON_OPTION);

  declare(program, {
    usage: "top",
    summary: "Watch jobs and workers live; q quits",
    examples: ["top"],
    load: () => import("../commands/top.js"),
  });

  const get = declare(program, {
    usage: "get <job>",
    summary: "Download a job's frames",
    examples: ["get 3f2a -o picture.png", "get 3f2a --wait -o 'out/####.exr' -o shot.mp4"],
    load: () => import("../commands/get.js"),
  })
    .option("--wait", "follow the job until it ends")
    .option("--frames <list>", "only these frames, such as 7 or 1-24");
  addOutputOptions(get, { required: true });

  for (const [action, summary] of Object.entries(ACTIONS)) {
    declare(program, {
      usage: `${action} <job>`,
      summary,
      examples: [`${action} 3f2a`],
      load: () => import("../commands/act.js"),
    }).option(...JSON_OPTION);
  }

  declare(program, {
    usage: "remove <job>",
    summary: "Stop a job and delete its frames from the farm",
    examples: ["remove 3f2a"],
    load: () => import("../commands/remove.js"),
  }).option(...JSON_OPTION);

  declare(program, {
    usage: "priority <job>",
    summary: "Change a job's priority",
    examples: ["priority 3f2a 90"],
    load: () => import("../commands/priority.js"),
  })
    .argument("<n>", "1 to 100; higher goes first", values.priority)
    .option(...JSON_OPTION);
}
