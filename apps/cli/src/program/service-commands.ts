import { Option, type Command } from "commander";
import { declare } from "./declare.js";
import { JSON_OPTION, THREADS_OPTION } from "./flags.js";
import * as values from "./values.js";

const DATA_OPTION = ["--data <dir>", "the folder of jobs, frames and tokens (default: ~/.rayfarm/data)"] as const;
const PORT_OPTION = ["--port <n>", "0 takes a free one (default: 7400)", values.port] as const;
const HOST_OPTION = ["--host <address>", "0.0.0.0 lets other machines in", "127.0.0.1"] as const;

const SUMS_OPTION = [
  "--sums-cache <size>",
  "for the sums that more samples go on from; 0 keeps none (default: 8G)",
  values.byteSize,
] as const;
const NOTIFY_OPTION = [
  "--allow-notify <url>",
  "let jobs be posted to this address or below; may repeat",
  values.repeated,
] as const;

function logLevelOption(usual: string): Option {
  return new Option("--log-level <level>", "of the JSON lines on stderr")
    .choices(["debug", "info", "warn", "error", "silent"])
    .default(usual);
}

export function declareServiceCommands(program: Command): void {
  program.commandsGroup("Running a farm:");

  declare(program, {
    usage: "up",
    summary: "Run Redis, a coordinator and workers on this machine",
    examples: ["up", "up --workers 2 --port 7500 --data ./farm"],
    load: () => import("../commands/up.js"),
  })
    .option("--workers <n>", "they share this machine's processors", values.whole(0, 256), 1)
    .option("--threads <n>", "for each worker (default: its share)", values.threads)
    .option(...PORT_OPTION)
    .option(...HOST_OPTION)
    .option(...DATA_OPTION)
    .option(...SUMS_OPTION)
    .option(...NOTIFY_OPTION)
    .addOption(logLevelOption("warn"));

  declare(program, {
    usage: "coordinator",
    summary: "Run the service that takes jobs and stores frames",
    examples: ["coordinator --redis redis://:PASSWORD@127.0.0.1:6379 --data /srv/rayfarm --host 0.0.0.0"],
    load: () => import("../commands/coordinator.js"),
  })
    .addOption(new Option("--redis <url>", "redis:// or rediss://").env("RAYFARM_REDIS_URL").makeOptionMandatory())
    .addOption(
      new Option("--worker-redis <url>", "how workers reach Redis, if not in the same way").env(
        "RAYFARM_WORKER_REDIS_URL",
      ),
    )
    .option(...DATA_OPTION)
    .option(...PORT_OPTION)
    .option(...HOST_OPTION)
    .option("--tls-cert <file>", "serve HTTPS with this PEM certificate")
    .option("--tls-key <file>", "the certificate's PEM key")
    .option("--max-upload <size>", "for one file (default: 2G)", values.byteSize)
    .option(...SUMS_OPTION)
    .option(...NOTIFY_OPTION)
    .option("--lease <seconds>", "a dead worker's buckets go to others after this long (default: 3)", values.seconds)
    .option("--bucket-time <seconds>", "how long a bucket should take (default: 1)", values.seconds)
    .addOption(logLevelOption("info"));

  declare(program, {
    usage: "worker",
    summary: "Trace buckets for the farm at RAYFARM_URL, with RAYFARM_WORKER_TOKEN",
    examples: ["worker", "worker --threads 8 --name studio-3"],
    load: () => import("../commands/worker.js"),
  })
    .option(...THREADS_OPTION)
    .option("--name <name>", "as the farm shows it (default: this machine's name)")
    .option("--cache <dir>", "for scenes' files (default: ~/.rayfarm/cache)")
    .option("--cache-size <size>", "(default: 20G)", values.byteSize)
    .option("--memory <size>", "leave larger scenes to other workers (default: all of it)", values.byteSize)
    .option("--load-timeout <seconds>", "time to load a tiny scene; larger ones get more (default: 30)", values.seconds)
    .addOption(new Option("--redis <url>", "in place of what the coordinator says").env("RAYFARM_WORKER_REDIS_URL"))
    .addOption(new Option("--health-file <file>", "written every few seconds while joined").env("RAYFARM_HEALTH_FILE"))
    .addOption(logLevelOption("info"));

  declare(program, {
    usage: "token",
    summary: "Print a token that the coordinator made",
    examples: ["token", "token --worker --data /srv/rayfarm"],
    load: () => import("../commands/token.js"),
  })
    .option("--worker", "the workers' token, in place of the users'")
    .option(...DATA_OPTION);

  declare(program, {
    usage: "user <action> [name]",
    summary: "Add, list or remove the people who have a token of their own",
    examples: ["user add ana", "user list", "user remove ana"],
    load: () => import("../commands/user.js"),
  }).option(...JSON_OPTION);

  declare(program, {
    usage: "workers",
    summary: "List the farm's workers",
    examples: ["workers --json"],
    load: () => import("../commands/workers.js"),
  }).option(...JSON_OPTION);

  declare(program, {
    usage: "drain <worker>",
    summary: "Have a worker finish its bucket and exit",
    examples: ["drain studio-3"],
    load: () => import("../commands/drain.js"),
  }).option(...JSON_OPTION);
}
